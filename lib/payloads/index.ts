export { encodeReadings, encodeUnreadable } from './dialects/weir.js';
export { decodeFacts, factsReader, type FactsMessage } from './facts.js';
export { readingsDecoder, type DecodedReading, type ReadingsMessage } from './readings.js';
export { topicLevel } from './topics.js';
