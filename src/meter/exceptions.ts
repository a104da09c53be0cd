import type { ErrorCause, Limit } from "../record/record.ts";

/** `reward`: the verifier left no usable reward, and its folder says whose doing that is. */
export type Ending =
  { type: "limit"; limit: Limit } | { type: "reward" } | { type: "error"; cause: ErrorCause; retryable: boolean };

/** What one of Harbor's exception types means for a trial. Providers' own types are too many to list. */
export function endingOf(exceptionType: string): Ending {
  return ENDINGS.find(([, types]) => types.includes(exceptionType))?.[0] ?? retry("sandbox");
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
