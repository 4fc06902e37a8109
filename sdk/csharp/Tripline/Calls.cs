// Matches the replies to commands that were sent with Call to their callbacks.
using System;
using System.Collections.Generic;
using System.Linq;

namespace Tripline
{
    internal sealed class Calls
    {
        struct Call
        {
            public bool Keyed; // The command has an idempotency key, so it survives a reconnect.
            public Action<ServerEvent> OnReply;
        }

        readonly Dictionary<string, Call> waiting = new Dictionary<string, Call>();
        // Callbacks run one at a time, so that one which throws does not lose the others' replies.
        readonly Queue<Action> due = new Queue<Action>();
        long count;

        public bool Any => waiting.Count > 0;

        public void Begin(Command command, Action<ServerEvent> onReply, Action<object> send)
        {
            string reference = "$call:" + ++count;
            send(new Dictionary<string, object>(command.Fields) { ["ref"] = reference });
            waiting[reference] = new Call { Keyed = command["key"] != null, OnReply = onReply };
        }

        // Queues the callback of the call that the event answers. Returns false if there is none.
        public bool Settle(ServerEvent reply) => reply["ref"] is string reference && End(reference, reply);

        public void Fail(string code, string message, bool keyedToo)
        {
            var error = new ErrorEvent(new Dictionary<string, object>
            {
                ["ev"] = "error",
                ["code"] = code,
                ["message"] = message,
            });
            foreach (KeyValuePair<string, Call> call in waiting.ToArray())
                if (keyedToo || !call.Value.Keyed)
                    End(call.Key, error);
        }

        public void Deliver()
        {
            while (due.Count > 0)
                due.Dequeue()();
        }

        bool End(string reference, ServerEvent reply)
        {
            if (!waiting.TryGetValue(reference, out Call call))
                return false;
            waiting.Remove(reference);
            due.Enqueue(() => call.OnReply(reply));
            return true;
        }
    }
}
