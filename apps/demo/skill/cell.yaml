extends: cli
