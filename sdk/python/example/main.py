"""Walks along x through examples/demo.yaml, and opens the first chest that it finds."""
import sys

import tripline
from tripline import events

x, y, z = -4.0, 0.0, 0.0
with tripline.Client(sys.argv[1], name="ann", pos=(x, y, z)) as ann:
    while ann.state is not tripline.State.CLOSED:
        match ann.poll(timeout=0.016):
            case events.Teleported(entity=ann.entity, pos=pos):
                x, y, z = pos  # where the room starts the player, or has put it back
            case events.Enter(object=who, trigger=trigger):
                print(who, "entered", trigger)
            case events.Focus(object="ann"):
                ann.press()
            case events.Interact(object=who, target=target):
                print(who, "used", target)
                break
            case None if x < 7:
                x += 0.1
                ann.move((x, y, z))
