# LocalStack, as a target for `cdk deploy`. See docs/deploying.md. `weir local` does not need it.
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
