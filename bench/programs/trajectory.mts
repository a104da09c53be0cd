// Usage: trajectory.mts MEGABYTES. Prints a trajectory of about that size, with a 10 kB shell call in each step.
const steps = Array.from({ length: Number(process.argv[2]) * 100 }, (_, index) => ({
  step_id: index + 1,
  source: "agent",
  message: "Looking further.",
  tool_calls: [
    {
      tool_call_id: `call_${index}`,
      function_name: "Bash",
      arguments: { command: `cd /app && shop orders --page ${index} | jq '.[] | .id'` },
    },
  ],
  observation: {
    results: [{ source_call_id: `call_${index}`, content: `order ${index} `.repeat(2000).slice(0, 9700) }],
  },
  metrics: { prompt_tokens: 1000 + index, completion_tokens: 20 },
}));
console.log(JSON.stringify({ schema_version: "ATIF-v1.6", agent: { name: "claude-code", version: "1" }, steps }));
