import * as z from 'zod';
import { templateProblems } from '../feed/topic.js';

export const feedSchema = z.strictObject({
  topic: z
    .string()
    .superRefine((template, context) => {
      for (const message of templateProblems(template))
        context.addIssue({ code: 'custom', message });
    })
    .optional()
    .describe('A template, such as clean/{device}. Default: weir/<name>/clean/{type}/{device}.'),
});
