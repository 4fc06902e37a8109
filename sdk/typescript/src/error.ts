export class TriplineError extends Error {
  override readonly name = "TriplineError";

  /** @param code One of the reference's error codes. */
  constructor(readonly code: string, message: string) {
    super(message);
  }
}
