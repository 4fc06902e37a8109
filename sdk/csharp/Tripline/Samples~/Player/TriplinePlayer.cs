using System;
using UnityEngine;

namespace Tripline.Samples
{
    /// <summary>Joins a room as this object, sends its pose, and moves it when the room says so.
    /// It starts at a spawn point if the room has one, and is connected while it is enabled. The
    /// world must have `up: y`, which is the default.</summary>
    [DisallowMultipleComponent]
    public sealed class TriplinePlayer : MonoBehaviour
    {
        [Tooltip("HOST:PORT. Separate a cluster's nodes with commas.")]
        public string address = "127.0.0.1:7777";
        [Tooltip("If it is empty, the server generates one.")]
        public string playerName = "";
        public string room = "main";
        [Tooltip("How often the room reports where the others are.")]
        public int positionsPerSecond = 30;

        /// <summary>For a server with a secret. Set it from your login service, and then enable
        /// this component. It is never saved in a scene.</summary>
        [NonSerialized] public string token;

        public event Action<ServerEvent> Received;

        /// <summary>Null while this component is disabled.</summary>
        public Client Client { get; private set; }

        public bool IsJoined => Client != null && Client.State == ClientState.Joined;

        /// <summary>What a press would use, or null.</summary>
        public Focus Focus => IsJoined && Client.Focused.Count > 0 ? Client.Focused[0] : null;

        // What the player's moves are relative to: its carrier, or the world.
        Matrix4x4 frame;
        float frameYaw;

        public void Press()
        {
            if (IsJoined)
                Client.Press();
        }

        public void Release()
        {
            if (IsJoined)
                Client.Release();
        }

        void OnEnable()
        {
            Application.runInBackground = true; // The connection lives only while it is polled.
            frame = Matrix4x4.identity;
            frameYaw = 0;
            try
            {
                Client = new Client(address, new ClientOptions
                {
                    Name = string.IsNullOrEmpty(playerName) ? null : playerName,
                    Room = room,
                    Token = token,
                });
                Client.Moved += _ => { }; // With a handler, positions create no garbage.
                Client.Send(new SubscribeCommand { Positions = positionsPerSecond });
            }
            catch (TriplineException failure)
            {
                Fail(failure);
            }
        }

        // Unity also calls this before it destroys the object, quits, or reloads the scripts.
        void OnDisable()
        {
            Client?.Dispose();
            Client = null;
        }

        // This is late, so that the game has moved the player by now.
        void LateUpdate()
        {
            Client client = Client; // A handler of Received may disable this component.
            if (client == null)
                return;
            while (client.Poll(out ServerEvent next))
            {
                if (IsPlacement(next))
                    Place(client.Ride.Pos.ToUnity(), (float)client.Ride.Yaw);
                Received?.Invoke(next);
            }
            if (client.Failure != null)
                Fail(client.Failure);
            else if (client.State != ClientState.Leaving && client.State != ClientState.Closed)
                SendPose();
        }

        bool IsPlacement(ServerEvent next) =>
            (next is TeleportedEvent || next is AttachedEvent || next is DetachedEvent) &&
            next["entity"].Equals(Client.Entity);

        bool IsCarried => Client.Ride.Mode == RideMode.Seat || Client.Ride.Mode == RideMode.Walk;

        void SendPose()
        {
            Vector3 pos = Client.Ride.Mode == RideMode.Seat
                ? Client.Ride.Pos.ToUnity() : frame.inverse.MultiplyPoint3x4(transform.position);
            float yaw = transform.eulerAngles.y - frameYaw;
            if (IsCarried)
                Place(pos, yaw);
            Client.Move(pos.ToTripline(), yaw);
        }

        void Place(Vector3 pos, float yaw)
        {
            UpdateFrame();
            transform.SetPositionAndRotation(frame.MultiplyPoint3x4(pos), Quaternion.Euler(0, frameYaw + yaw, 0));
            Physics.SyncTransforms(); // Otherwise a CharacterController would undo that.
        }

        // A static carrier is not in view, so its pose is worked out from the player's two poses.
        void UpdateFrame()
        {
            frame = Matrix4x4.identity;
            frameYaw = 0;
            if (!IsCarried || !Client.Visible.TryGetValue(Client.Entity, out VisibleObject self) || self.Pos == null)
                return;
            Quaternion rot = self.Rot.ToUnity() * Quaternion.Euler(0, (float)-self.LocalYaw, 0);
            Vector3 scale = Client.PoseAt(self.Carrier, Client.Tick)?.Scale.ToUnity() ?? Vector3.one;
            Vector3 offset = rot * Vector3.Scale(scale, self.LocalPos.ToUnity());
            frame = Matrix4x4.TRS(self.Pos.Value.ToUnity() - offset, rot, scale);
            frameYaw = rot.eulerAngles.y;
        }

        void Fail(TriplineException failure)
        {
            Debug.LogError($"Tripline: {failure.Code}: {failure.Message}", this);
            enabled = false;
        }
    }
}
