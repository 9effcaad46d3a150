import { connect, readings } from 'weir-iot';

const stack = await connect({ stackName: 'weir-plant' });
const from = Date.now() - 60 * 60 * 1000;

for await (const { time, device, values } of readings(stack, { tags: { site: 'harbour' }, from })) {
  console.log(new Date(time).toISOString(), device, values.temperature);
}
