// Prints the managed bytes that a player allocates while it sends and receives 30 positions, and
// reads its view.
using System;
using System.Threading;
using Tripline;

static class Allocations
{
    static void Main(string[] args)
    {
        using (var client = new Client(args[0], new ClientOptions { Name = "Zoë" }))
        {
            var last = new Position();
            client.Moved += position => last = position;
            client.Send(new SubscribeCommand { Positions = 60 });
            long before = 0;
            Vec3? listed = null, found = null;
            for (int step = 1; step <= 35; step++)
            {
                if (step == 6)
                    before = GC.GetAllocatedBytesForCurrentThread();
                for (; last.Pos.X != -10 - step || last.Entity != client.Entity; Thread.Sleep(2))
                {
                    client.Move(new Vec3(-10 - step, client.Inside.Count, client.Focused.Count), 90);
                    while (client.Poll(out ServerEvent _))
                        continue;
                    foreach (var pair in client.Visible)
                        listed = pair.Value.Pos;
                    if (client.Visible.TryGetValue("Zoë", out VisibleObject own))
                        found = own.Pos;
                    if (client.Ride.Mode == RideMode.None)
                        client.PoseAt("Zoë", client.Tick);
                }
            }
            long after = GC.GetAllocatedBytesForCurrentThread();
            GC.KeepAlive(new byte[100]);
            bool counts = GC.GetAllocatedBytesForCurrentThread() > after;
            Console.WriteLine($"{after - before} {counts} {last.Pos} {last.Yaw:F0} {listed} {found}");
        }
    }
}
