/** The flags of the real agent that help and hints suggest. configs/demo.yaml has the same. */
export const EXAMPLE_MODEL = "anthropic/claude-sonnet-4-6";
export const EXAMPLE_AGENT_FLAGS: string = `-a claude-code -m ${EXAMPLE_MODEL}`;
