import * as z from 'zod';

export const summariesSchema = z.strictObject({});
