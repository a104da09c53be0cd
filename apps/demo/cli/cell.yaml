hosts: [api.demo.test]
setup_env:
  DEMO_TOKEN: ${DEMO_TOKEN}
