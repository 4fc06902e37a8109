// The scenario's driver for the C# SDK.
using System;
using System.Collections;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Text.RegularExpressions;
using Tripline;

sealed class Driver
{
    readonly Client client;
    readonly List<string> answers = new List<string>();

    Driver(string[] words)
    {
        bool player = words[3] == "player";
        var options = new ClientOptions
        {
            Role = player ? Role.Player : Role.Backend,
            Name = player && words[1] != "-" ? words[1] : null,
            Pos = player ? new Vec3(-10, 0, 0) : (Vec3?)null,
            Reconnect = TimeSpan.FromSeconds(Number(words[5])),
            Token = words[6] == "-" ? null : words[6],
        };
        if (words[4] != "-")
            options.Timeout = TimeSpan.FromSeconds(Number(words[4]));
        client = words[2].Contains("+") ? Client.OfCluster(words[2].Split('+'), options) : new Client(words[2], options);
    }

    static double Number(string word) =>
        word == "nan" ? double.NaN : double.Parse(word, CultureInfo.InvariantCulture);

    static Vec3 Vector(string[] words, int first) =>
        new Vec3(Number(words[first]), Number(words[first + 1]), Number(words[first + 2]));

    void Call(Command command) =>
        client.Call(command, reply => answers.Add((reply as ErrorEvent)?.Code ?? reply.Ev));

    string HandleRequest(string[] words)
    {
        switch (words[0])
        {
            case "move": client.Move(Vector(words, 2)); break;
            case "turn": client.Move(Vector(words, 2), Number(words[5])); break;
            case "press_on":
                if (words[3] == "-")
                    client.Press(words[2]);
                else
                    client.Press(words[2], Number(words[3]));
                break;
            case "act":
                client.Act(words[2], words[3] == "-" ? (Vec3?)null : Vector(words, 3),
                    words[6] == "-" ? (double?)null : Number(words[6]));
                break;
            case "delay": client.SetDelay(TimeSpan.FromSeconds(Number(words[2]))); break;
            case "seen_tick": return Json(new { tick = client.SeenTick(words[2] == "-" ? null : words[2]) });
            case "pose_at":
                ObjectPose? found = client.PoseAt(words[2], Number(words[3]));
                ObjectPose pose = found.GetValueOrDefault();
                return found.HasValue ? Json(new { pose.Pos, pose.Yaw, pose.Rot, pose.Scale }) : "{}";
            case "press": client.Press(); break;
            case "release": client.Release(); break;
            case "leave": client.Leave(); break;
            case "token": client.SetToken(words[2]); break;
            case "add_gold":
                Call(new AddCommand
                {
                    Entity = words[2], Var = "gold", Value = Number(words[3]),
                    Key = words[4] == "-" ? null : words[4],
                });
                break;
            case "spawn":
                Call(new SpawnCommand
                {
                    Name = words[2], Pos = new Vec3(1.5, 2, -3), Tags = new[] { "a", "b" },
                    Vars = new Dictionary<string, object> { ["owner"] = "Zoë" },
                    Shape = "sphere", Radius = 0.5, Trigger = new TriggerKeys { Id = 7 },
                });
                break;
            case "subscribe":
                Call(new SubscribeCommand { Events = new[] { words[2] }, Entities = new[] { words[3] } });
                break;
            case "positions": Call(new SubscribeCommand { Positions = Number(words[2]) }); break;
            case "poll": return Poll();
        }
        return "{}";
    }

    string Poll()
    {
        var events = new List<ServerEvent>();
        while (client.Poll(out ServerEvent next))
            events.Add(next);
        string json = Json(new
        {
            events, answers, state = client.State.ToString().ToLowerInvariant(),
            failure = client.Failure?.Code, client.Entity, client.Epoch, client.Inside, client.Focused,
            client.Tick, client.TickRate, client.Ride,
            visible = client.Visible.ToDictionary(pair => pair.Key, pair => pair.Value),
        });
        answers.Clear();
        return json;
    }

    static string Json(object value)
    {
        if (value == null || value is bool)
            return value?.ToString().ToLowerInvariant() ?? "null";
        if (value is string text)
            return '"' + string.Concat(text.Select(unit => $"\\u{(int)unit:x4}")) + '"';
        if (value is RideMode mode)
            return Json(mode == RideMode.None ? null : mode.ToString().ToLowerInvariant());
        if (value is IFormattable number)
            return number.ToString(value is double ? "G17" : null, CultureInfo.InvariantCulture);
        if (value is Vec3 v)
            return Json(new[] { v.X, v.Y, v.Z });
        if (value is Quat q)
            return Json(new[] { q.X, q.Y, q.Z, q.W });
        if (value is IDictionary map)
            return "{" + string.Join(",", map.Keys.Cast<string>().Select(key => Json(key) + ":" + Json(map[key]))) + "}";
        if (value is IEnumerable list)
            return "[" + string.Join(",", list.Cast<object>().Select(Json)) + "]";
        var fields = value.GetType().GetProperties().Where(property => property.Name != "Item").ToDictionary(
            property => Regex.Replace(property.Name, @"\B[A-Z]", "_$0").ToLowerInvariant(),
            property => property.GetValue(value));
        if (value is SpawnedEvent || value is ConfiguredEvent) // a shape's dimensions have no properties
            foreach (string key in new[] { "radius", "size" })
                fields[key] = ((Row)value)[key];
        return Json(fields);
    }

    static void Main()
    {
        var drivers = new Dictionary<string, Driver>();
        var input = new StreamReader(Console.OpenStandardInput());
        for (string line; (line = input.ReadLine()) != null;)
        {
            string[] words = line.Split(' ');
            try
            {
                if (words[0] == "join")
                    drivers[words[1]] = new Driver(words);
                Console.WriteLine(drivers[words[1]].HandleRequest(words));
            }
            catch (TriplineException error)
            {
                Console.WriteLine(Json(new { refused = error.Code }));
            }
        }
    }
}
