// Plays a scene with the sample's components. Like Unity's editor, it runs the scripts in an
// AppDomain that it can unload. It reads a request a line, and answers with the scene as JSON.
using System;
using System.Diagnostics;
using System.Linq;
using Tripline.Samples;
using UnityEngine;

sealed class Scene : MarshalByRefObject
{
    readonly GameObject hero = new GameObject { name = "hero" };
    readonly Stopwatch sinceLastFrame = Stopwatch.StartNew();

    public override object InitializeLifetimeService() => null;

    public string Handle(string[] words)
    {
        switch (words[0])
        {
            case "play": Play(words[1], words[2], words.ElementAtOrDefault(3)); break;
            case "frame": RunFrame(words.ElementAtOrDefault(1) ?? ""); break;
            case "disable": SetEnabled(false); break;
        }
        string objects = string.Join(", ", World.Objects.Select(Describe));
        return $"{{\"objects\": {{{objects}}}, \"label\": {Quote(World.Label)}, \"error\": {Quote(World.Error)}}}";
    }

    void Play(string address, string name, string token)
    {
        hero.AddComponent<CharacterController>();
        TriplinePlayer player = hero.AddComponent<TriplinePlayer>();
        hero.AddComponent<TriplineOthers>();
        hero.AddComponent<KeyboardControls>();
        player.address = address;
        player.playerName = name;
        player.token = token;
        SetEnabled(true);
    }

    static void SetEnabled(bool enabled)
    {
        foreach (MonoBehaviour behaviour in World.All<MonoBehaviour>())
            behaviour.enabled = enabled;
    }

    void RunFrame(string keys)
    {
        World.Keys = keys;
        World.Label = "";
        World.FrameSeconds = (float)Math.Min(sinceLastFrame.Elapsed.TotalSeconds, 0.02);
        sinceLastFrame.Restart();
        foreach (string message in new[] { "Update", "LateUpdate", "OnGUI" })
            foreach (MonoBehaviour behaviour in World.All<MonoBehaviour>().Where(each => each.enabled))
                World.Call(behaviour, message);
    }

    static string Describe(GameObject shown)
    {
        Vector3 pos = shown.transform.position;
        return FormattableString.Invariant(
            $"{Quote(shown.name)}: [{pos.x}, {pos.y}, {pos.z}, {shown.transform.eulerAngles.y}]");
    }

    static string Quote(string text) => $"\"{string.Concat(text.Select(c => $"\\u{(int)c:x4}"))}\"";
}

static class Editor
{
    static void Main()
    {
        AppDomain domain = null;
        Scene scene = null;
        for (string line; (line = Console.ReadLine()) != null;)
        {
            if (line.StartsWith("play"))
            {
                if (domain != null)
                    AppDomain.Unload(domain);
                domain = AppDomain.CreateDomain("scripts");
                scene = (Scene)domain.CreateInstanceAndUnwrap(typeof(Scene).Assembly.FullName, nameof(Scene));
            }
            Console.WriteLine(scene.Handle(line.Trim().Split(' ')));
        }
    }
}
