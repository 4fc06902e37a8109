using System.Collections.Generic;
using UnityEngine;

namespace Tripline.Samples
{
    /// <summary>Shows a model for each object of one prefab that the player sees. Add one of these
    /// for each prefab.</summary>
    [RequireComponent(typeof(TriplinePlayer))]
    public sealed class TriplineOthers : MonoBehaviour
    {
        [Tooltip("The prefab's name in the world file.")]
        public string prefab = "player";
        [Tooltip("If it is empty, they are capsules.")]
        public GameObject model;
        [Tooltip("The seconds that a model takes to cover most of the way to a new position.")]
        public float smoothing = 0.05f;

        readonly Dictionary<string, GameObject> shown = new Dictionary<string, GameObject>();
        readonly List<string> gone = new List<string>();
        TriplinePlayer player;

        void OnEnable() => player = GetComponent<TriplinePlayer>();

        // Reloading the scripts empties the dictionary, which would leave the models behind.
        void OnDisable()
        {
            foreach (GameObject each in shown.Values)
                Destroy(each);
            shown.Clear();
        }

        void Update()
        {
            gone.Clear();
            foreach (string entity in shown.Keys)
                if (player.Client == null || !player.Client.Visible.TryGetValue(entity, out VisibleObject other) ||
                    !ShouldShow(other))
                    gone.Add(entity);
            foreach (string entity in gone)
            {
                Destroy(shown[entity]);
                shown.Remove(entity);
            }
            if (player.Client == null)
                return;
            foreach (KeyValuePair<string, VisibleObject> pair in player.Client.Visible)
                if (ShouldShow(pair.Value))
                    Show(pair.Value);
        }

        bool ShouldShow(VisibleObject other) =>
            other.Prefab == prefab && other.Pos != null && other.Entity != player.Client.Entity;

        void Show(VisibleObject other)
        {
            float share = smoothing > 0 ? 1 - Mathf.Exp(-Time.unscaledDeltaTime / smoothing) : 1;
            if (!shown.TryGetValue(other.Entity, out GameObject instance) || instance == null)
            {
                instance = model != null ? Instantiate(model) : NewCapsule();
                instance.name = other.Entity;
                shown[other.Entity] = instance;
                share = 1;
            }
            Transform pose = instance.transform;
            pose.SetPositionAndRotation(Vector3.Lerp(pose.position, other.Pos.Value.ToUnity(), share),
                                        Quaternion.Slerp(pose.rotation, other.Rot.ToUnity(), share));
        }

        // Players start in the same place, where colliders would push them apart.
        static GameObject NewCapsule()
        {
            GameObject capsule = GameObject.CreatePrimitive(PrimitiveType.Capsule);
            Destroy(capsule.GetComponent<Collider>());
            return capsule;
        }
    }
}
