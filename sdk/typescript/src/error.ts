// The one error type that the SDK throws and rejects with.
export class TriplineError extends Error {
  override readonly name = "TriplineError";

  /** @param code One of the reference's error codes. */
  constructor(readonly code: string, message: string) {
    super(message);
  }
}
