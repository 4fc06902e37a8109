using UnityEngine;
#if ENABLE_INPUT_SYSTEM
using UnityEngine.InputSystem;
#else
using Key = UnityEngine.KeyCode;
#endif

namespace Tripline.Samples
{
    /// <summary>W, A, S and D walk, and E uses what the prompt offers. Replace this with your own
    /// controls.</summary>
    [RequireComponent(typeof(TriplinePlayer), typeof(CharacterController))]
    public sealed class KeyboardControls : MonoBehaviour
    {
        [Tooltip("Metres a second. Keep it below the max_speed of the player's prefab.")]
        public float speed = 5;

        TriplinePlayer player;
        CharacterController body;
        bool wasUsing;

        void OnEnable()
        {
            player = GetComponent<TriplinePlayer>();
            body = GetComponent<CharacterController>();
        }

        void Update()
        {
            var direction = new Vector3(Axis(Key.A, Key.D), 0, Axis(Key.S, Key.W));
            if (direction != Vector3.zero)
            {
                body.Move(direction.normalized * (speed * Time.deltaTime));
                transform.rotation = Quaternion.LookRotation(direction);
            }

            bool isUsing = IsDown(Key.E);
            if (isUsing && !wasUsing)
                player.Press();
            if (wasUsing && !isUsing)
                player.Release();
            wasUsing = isUsing;
        }

        void OnGUI()
        {
            Focus focus = player.Focus;
            if (focus != null)
                GUILayout.Label($"{(focus.Hold > 0 ? "Hold" : "Press")} E: {focus.Prompt ?? focus.Target}");
            else if (player.Client != null && !player.IsJoined)
                GUILayout.Label(player.Client.State.ToString());
        }

        static float Axis(Key less, Key more) => (IsDown(more) ? 1 : 0) - (IsDown(less) ? 1 : 0);

#if ENABLE_INPUT_SYSTEM
        static bool IsDown(Key key) => Keyboard.current != null && Keyboard.current[key].isPressed;
#else
        static bool IsDown(Key key) => Input.GetKey(key);
#endif
    }
}
