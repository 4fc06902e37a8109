@abstract
extends RefCounted
## One connection to one node. No call blocks.

enum Phase { CONNECTING, OPEN, CLOSED }

## The refs of the client's own pings.
const PING_REF := "$clock"
const LEAVE_REF := "$key:leave"

var phase := Phase.CONNECTING
## Why it has closed.
var failure: TriplineFailure
## Whether the failure's code came from the server.
var was_ended_by_server := false
## Whether the server failed to prove who it is. It has then been sent nothing.
var is_distrusted := false
## What to say if it does not open in time.
var unanswered := "no server answered in time"
var can_lose_packets := false
## How much longer than a plain connection it needs to open.
var handshake_ms := 0
## As measured while it opened.
var round_trip_ms := 0
var heard_at_ms := Time.get_ticks_msec()


## Does the network's work, and returns the next packet, or an empty array.
@abstract func receive() -> PackedByteArray


@abstract func send_command(bytes: PackedByteArray) -> void


@abstract func send_position(bytes: PackedByteArray, reliably: bool) -> void


## Makes the server send something, which moves [member heard_at_ms].
@abstract func ping() -> void


## What has yet to be sent, as far as that is known.
@abstract func buffered_bytes() -> int


## Delivers what was sent, and then tells the server that the player quits.
@abstract func leave() -> void


## Closes at once. Without [param quits], the player keeps its grace period.
@abstract func close(quits: bool) -> void


func _fail(code: String, message: String) -> void:
	close(false)
	failure = TriplineFailure.new(code, message)


func _fail_with_status(status: int) -> void:
	var is_known := status > 0 and status < TriplineEvents.CODES.size()
	was_ended_by_server = true
	_fail(TriplineEvents.CODES[status] if is_known else "unknown", "the server hung up")
