import { refusal, type Call, type Reply } from '../calls.js';

/** Secrets Manager and Parameter Store, with the values that a user gives by reference. */
export function readSecret(
  secrets: Readonly<Partial<Record<string, string>>>,
  { service, input, caller }: Call<{ SecretId?: string; Name?: string }>,
): Reply {
  // Any user of the machine can call the endpoint, and only a function has an issued key.
  if (caller.type !== 'function')
    return refusal(service, 'AccessDeniedException', 'Only functions may ask.');
  const value = secrets[`${service}:${input.SecretId ?? input.Name}`];
  if (value === undefined) {
    const code = service === 'ssm' ? 'ParameterNotFound' : 'ResourceNotFoundException';
    return refusal(service, code, 'Give it to `weir local --secrets`.');
  }
  const body = service === 'ssm' ? { Parameter: { Value: value } } : { SecretString: value };
  return { status: 200, body };
}
