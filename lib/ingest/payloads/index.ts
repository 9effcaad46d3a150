export { encodeReadings, encodeUnreadable } from './dialects/weir.js';
export { decodeFacts, factsReader } from './facts.js';
export { NO_BIRTH, type Birth } from './formats/births.js';
export { birthsReader, type BirthsReader } from './formats/births-reader.js';
export type { DecodedReading } from './element-reader.js';
export { readingsDecoder, type ReadingsMessage } from './readings.js';
export { topicLevel } from './topics.js';
