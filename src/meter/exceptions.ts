import type { Step } from "../harbor/result.ts";
import type { ErrorCause, Limit, TrialError } from "../record/record.ts";

/** `reward`: the verifier left no usable reward, and its folder says whose doing that is. */
export type Ending =
  { type: "limit"; limit: Limit } | { type: "reward" } | { type: "error"; cause: ErrorCause; retryable: boolean };

/** What one of Harbor's exception types means for a trial. Providers' own types are too many to list. */
export function endingOf(exceptionType: string): Ending {
  return ENDINGS.find(([, types]) => types.includes(exceptionType))?.[0] ?? retry("sandbox");
}

/** The error that an exception stands for, if it stands for one. */
export function errorOf({ exception_info }: Pick<Step, "exception_info">, detail?: string): TrialError | undefined {
  if (!exception_info) return undefined;
  const { exception_type, exception_message } = exception_info;
  const ending = endingOf(exception_type);
  if (ending.type !== "error") return undefined;
  const message = `${exception_type}: ${clip(detail ?? exception_message)}`;
  return { cause: ending.cause, message, retryable: ending.retryable };
}

export function clip(text: string): string {
  return text.length > 600 ? `${text.slice(0, 200)} … ${text.slice(-400)}` : text;
}

const limit = (limit: Limit): Ending => ({ type: "limit", limit });
const retry = (cause: ErrorCause): Ending => ({ type: "error", cause, retryable: true });
const final = (cause: ErrorCause): Ending => ({ type: "error", cause, retryable: false });

const ENDINGS: [Ending, string[]][] = [
  [limit("time"), ["AgentTimeoutError"]],
  [limit("context"), ["ContextWindowExceededError", "ContextLengthExceededError"]],
  [limit("output"), ["OutputTokenExceededError", "OutputLengthExceededError"]],
  [limit("refusal"), ["AgentSafetyRefusalError", "ContentPolicyViolationError"]],
  [{ type: "reward" }, ["RewardFileNotFoundError", "RewardFileEmptyError", "VerifierOutputParseError"]],
  [final("verifier"), ["VerifierTimeoutError"]],
  [retry("harness"), ["NonZeroAgentExitCodeError", "AgentSetupTimeoutError"]],
  [retry("interrupted"), ["CancelledError", "KeyboardInterrupt"]],
  [
    final("model key"),
    [
      "AgentAuthenticationError",
      "AuthenticationError",
      "PermissionDeniedError",
      "ApiUsageLimitError",
      "BudgetExceededError",
    ],
  ],
  [
    final("model provider"),
    [
      "ModelNotFoundError",
      "NotFoundError",
      "ApiProviderResourceNotFoundError",
      "UnsupportedModelParametersError",
      "UnsupportedParamsError",
      "BadRequestError",
      "UnprocessableEntityError",
      "APIResponseValidationError",
    ],
  ],
  [
    retry("model provider"),
    [
      "ApiError",
      "ApiRateLimitError",
      "ApiInternalServerError",
      "ApiOverloadedError",
      "ApiConnectionClosedError",
      "ApiConnectionError",
      "ApiResponseStalledError",
      "UnknownApiError",
      "NetworkConnectionError",
      "RateLimitError",
      "InternalServerError",
      "ServiceUnavailableError",
      "APIConnectionError",
      "APIError",
      "Timeout",
    ],
  ],
  [
    final("sandbox"),
    ["ServiceOperationsUnsupportedError", "VercelScopeError", "DspyImportError", "MissingExtraError", "RegradeError"],
  ],
];
