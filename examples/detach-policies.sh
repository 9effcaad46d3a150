#!/bin/sh
# Detaches a stack's IoT policies from every certificate, so that CloudFormation can delete them.
# That cuts their devices off, so first attach another policy to those that should go on.
#
#   sh detach-policies.sh weir-plant                        # every policy of the stack
#   sh detach-policies.sh weir-plant weir_plant_device_p1   # one partition's
#
# Wait five minutes, and then deploy or destroy. If `cdk destroy` has failed already, run it again.
# An update that could not delete a policy leaves it behind: detach it, and run `aws iot delete-policy`.
set -eu

stack=${1:?Name the stack}
policies=${2:-$(aws cloudformation describe-stacks --stack-name "$stack" --output text \
  --query "Stacks[0].Outputs[?starts_with(OutputKey, 'WeirPolicies')].OutputValue")}

for policy in $policies; do
  for target in $(aws iot list-targets-for-policy --policy-name "$policy" --query targets --output text); do
    aws iot detach-policy --policy-name "$policy" --target "$target"
  done
done
