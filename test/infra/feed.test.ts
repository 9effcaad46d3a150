import { cdk, Weir } from '../support/cdk.js';
import { PLANT } from '../support/fleet.js';

const { App, Stack } = cdk;
const { Template } = cdk.assertions;

const meter = { partitions: [{ name: 'm', topic: 'meters/{site}/#' }], variables: { power: {} } };

function build(settings: object) {
  const stack = new Stack(new App({ builtinCloudFormationValidation: false }), 'Test');
  new Weir(stack, 'Weir', { ...PLANT, deviceTypes: { meter }, ...settings });
  return stack;
}

test.each([
  ['meters/clean/{device}', 'listens on meters/+/#'],
  ['weir/plant/readings/{partition}/{device}', 'listens on weir/plant/readings/north/+'],
  ['weir/plant/facts/{device}', 'listens on weir/plant/facts/+'],
  ['weir/{site}/subscribe/{device}', 'listens on weir/plant/subscribe/+'],
  ['weir/plant/summaries/{device}', 'in use already'],
  ['clean/{devise}', '{devise} is not one of type, partition, device, variable, site'],
])('a feed on %s is refused', (topic, problem) => {
  expect(() => build({ feed: { topic } })).toThrow(problem);
});

test('a feed without IoT Core is refused', () => {
  expect(() => build({ feed: {}, deployment: { iotRules: false } })).toThrow('needs IoT Core');
});

test('the store may publish under the template only, and nowhere without a feed', () => {
  const storeTopics = (settings: object) => {
    const policies = Template.fromStack(build(settings)).findResources('AWS::IAM::Policy');
    const own = Object.entries(policies).filter(([id]) => id.includes('StoreRole'));
    return JSON.stringify(own).match(/:topic\/[^"]*/g);
  };
  const feed = { topic: 'clean/{site}/{device}/state' };
  expect(storeTopics({ feed })).toEqual([':topic/clean/*/*/state']);
  expect(storeTopics({})).toBeNull();
});
