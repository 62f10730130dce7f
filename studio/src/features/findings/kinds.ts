import type { Finding } from "@/api/schema";

export const KINDS: Record<Finding["kind"], string> = {
  recurring_failure: "Recurring failure",
  retry_loop: "Retry loop",
  edit_loop: "Edit loop",
  repeated_instruction: "Repeated instruction",
  correction: "Correction",
  refusal: "Refusal",
  interruption: "Interruption",
  cache_expiry: "Cache expiry",
  oversized_result: "Oversized result",
  repeated_read: "Repeated read",
};
