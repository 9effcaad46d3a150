# LocalStack, as a target for `cdk deploy`. It needs Docker and a token. `weir local` needs neither.
#
#   LOCALSTACK_AUTH_TOKEN=… docker compose up --detach --wait
#   export AWS_ACCESS_KEY_ID=test AWS_SECRET_ACCESS_KEY=test AWS_REGION=us-east-1
#   export AWS_ENDPOINT_URL=http://localhost.localstack.cloud:4566
#   export AWS_ENDPOINT_URL_S3=http://s3.localhost.localstack.cloud:4566
#   npx cdk bootstrap
#   npx cdk deploy -c config=examples/localstack.config.json
#   WEIR_TEST_STACK=weir-plant WEIR_TEST_ENDPOINT=http://localhost:4566 npm test -- e2e/endpoint
#
# The last line tests the stack, and leaves its readings there. LocalStack does not update nested
# stacks, so run `npx cdk destroy` before you deploy again.
#
# That configuration turns off `iotRules`, `layer` and `lake.athena`, which by LocalStack's
# documentation its free plan lacks, and `alarms`, which some compatible emulators refuse.
# `weir send` then writes straight to the inboxes, and nothing uses MQTT.
services:
  localstack:
    image: localstack/localstack
    ports:
      - 127.0.0.1:4566:4566
    environment:
      LOCALSTACK_AUTH_TOKEN: ${LOCALSTACK_AUTH_TOKEN:?LocalStack does not start without a token}
      # The functions are plain JavaScript, so an x86 host need not emulate arm64.
      LAMBDA_IGNORE_ARCHITECTURE: 1
    volumes:
      # LocalStack runs each function in a container of its own.
      - /var/run/docker.sock:/var/run/docker.sock
