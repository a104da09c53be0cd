import { InputError, messageOf, throwIfAny } from "../base/errors.ts";
import type { Services } from "../trial/context.ts";
import { trialJob } from "../trial/harbor-trial.ts";

/** Has Harbor check the provider's key, and then set up each kind of trial without starting a sandbox. */
export async function checkProvider(services: Services): Promise<void> {
  const { bridge, plan, study, agents } = services;
  const provider = study.config.environment_type;
  await bridge.call("checkProvider", { provider }).catch((error: unknown) => {
    const message = `${provider} cannot be used. ${messageOf(error)}`;
    throw new InputError([{ ...study.placeOf(["environment_type"]), message }]);
  });
  const kinds = plan.jobs.flatMap((job) =>
    job.tasks.flatMap((task) => agents.map((_, agentIndex) => ({ services, job, task, agentIndex }))),
  );
  const reasons = await bridge.call("checkTrials", { jobs: kinds.map(trialJob) });
  throwIfAny(
    kinds.flatMap(({ task }, index) => {
      const reason = reasons[index]?.replace(/\.?$/, ".");
      const message = `Harbor cannot run this task on ${provider}: ${reason} Change that, choose another --env, or leave the task out.`;
      return reason ? [{ file: task.source.file, message }] : [];
    }),
  );
}
