hosts: [api.wiki.test]
setup_env:
  WIKI_TOKEN: ${WIKI_TOKEN}
