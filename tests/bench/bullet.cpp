// The baseline: Bullet's stock collision world, with no dynamics and with its options tuned.
#include "bench/engine.h"

#include <btBulletCollisionCommon.h>
#include <memory>
#include <utility>
#include <vector>

namespace
{

// Players pair only with triggers, and their areas only with chests.
enum Group { triggers = 1, players = 2, chests = 4, areas = 8 };

// A manifold has a spare number, which saves keeping a set of who is inside.
int &is_inside(btPersistentManifold *manifold)
{
    return manifold->m_companionIdA;
}

class Dispatcher : public btCollisionDispatcher
{
  public:
    using btCollisionDispatcher::btCollisionDispatcher;
    bench_counts counts = {};

    void releaseManifold(btPersistentManifold *manifold) override
    {
        counts.events += is_inside(manifold);
        btCollisionDispatcher::releaseManifold(manifold);
    }

    void count_changes()
    {
        for (int i = 0; i < m_manifoldsPtr.size(); i++) {
            btPersistentManifold *manifold = m_manifoldsPtr[i];
            int touches = 0;
            for (int point = 0; point < manifold->getNumContacts(); point++)
                touches |= manifold->getContactPoint(point).getDistance() <= 0;
            if (touches == is_inside(manifold))
                continue;
            is_inside(manifold) = touches;
            int group = manifold->getBody0()->getBroadphaseHandle()->m_collisionFilterGroup;
            counts.enters += touches && (group & (triggers | players));
            counts.events++;
        }
    }
};

btDefaultCollisionConstructionInfo pools_for(const bench_scene &scene)
{
    btDefaultCollisionConstructionInfo info;
    int pairs = 4 * static_cast<int>(scene.count - scene.first_player);
    info.m_defaultMaxPersistentManifoldPoolSize = pairs;
    info.m_defaultMaxCollisionAlgorithmPoolSize = pairs;
    return info;
}

btCollisionShape *new_shape(const bench_volume &volume)
{
    const float *half = volume.half;
    if (volume.shape == BENCH_SPHERE)
        return new btSphereShape(half[0]);
    if (volume.shape == BENCH_BOX)
        return new btBoxShape({half[0], half[1], half[2]});
    return new btCylinderShape({half[0], half[1], half[0]});
}

class Peer
{
  public:
    explicit Peer(const bench_scene &played)
        : scene(played), bodies(scene.count),
          reaches(scene.kind == BENCH_CROWD ? scene.count - scene.first_player : 0),
          configuration(pools_for(scene)), dispatcher(&configuration),
          world(&dispatcher, &broadphase, &configuration)
    {
        broadphase.setVelocityPrediction(8);
        world.setForceUpdateAllAabbs(false);
        for (uint32_t body = 0; body < scene.first_player; body++)
            add_volume(body);
        for (uint32_t body = scene.first_player; body < scene.count; body++) {
            add(bodies[body], body, &capsule, players, triggers);
            if (!reaches.empty())
                add(reaches[body - scene.first_player], body, &reach, areas, chests);
        }
        broadphase.optimize();
        broadphase.m_fupdates = 0; // the tree of sleepers needs no more work after that
        detect();
    }

    // Left to the world, each body's removal would search all of the pairs.
    ~Peer()
    {
        btOverlappingPairCache *pairs = broadphase.getOverlappingPairCache();
        while (int count = pairs->getNumOverlappingPairs()) {
            const btBroadphasePair &last = pairs->getOverlappingPairArray()[count - 1];
            pairs->removeOverlappingPair(last.m_pProxy0, last.m_pProxy1, &dispatcher);
        }
    }

    bench_counts tick()
    {
        for (uint32_t body = scene.first_mover; body < scene.first_mover + scene.movers; body++) {
            move(bodies[body], body);
            if (!reaches.empty())
                move(reaches[body - scene.first_player], body);
        }
        return detect();
    }

  private:
    btVector3 position(uint32_t body) const
    {
        const float *pos = scene.positions[body];
        return {pos[0], pos[1], pos[2]};
    }

    void add(btCollisionObject &object, uint32_t body, btCollisionShape *shape, int group, int mask)
    {
        object.setCollisionShape(shape);
        object.getWorldTransform().setOrigin(position(body));
        if (body < scene.first_mover)
            object.setActivationState(ISLAND_SLEEPING);
        else
            object.setCollisionFlags(btCollisionObject::CF_DYNAMIC_OBJECT);
        world.addCollisionObject(&object, group, mask);
    }

    void add_volume(uint32_t body)
    {
        const bench_volume &volume = scene.volumes[body];
        bool is_trigger = body < scene.first_chest;
        shapes.emplace_back(new_shape(volume));
        bodies[body].getWorldTransform().setRotation({{0, 1, 0}, btRadians(volume.yaw)});
        add(bodies[body], body, shapes.back().get(), is_trigger ? triggers : chests,
            is_trigger ? players : areas);
    }

    void move(btCollisionObject &object, uint32_t body)
    {
        object.getWorldTransform().setOrigin(position(body));
        world.updateSingleAabb(&object);
    }

    // performDiscreteCollisionDetection, less its pass over every body's bounds.
    bench_counts detect()
    {
        world.computeOverlappingPairs();
        dispatcher.dispatchAllCollisionPairs(broadphase.getOverlappingPairCache(),
                                             world.getDispatchInfo(), &dispatcher);
        dispatcher.count_changes();
        return std::exchange(dispatcher.counts, {});
    }

    const bench_scene &scene;
    btCapsuleShape capsule{BENCH_PLAYER_RADIUS, BENCH_PLAYER_HEIGHT - 2 * BENCH_PLAYER_RADIUS};
    btSphereShape reach{BENCH_REACH};
    std::vector<std::unique_ptr<btCollisionShape>> shapes;
    std::vector<btCollisionObject> bodies, reaches;
    btDefaultCollisionConfiguration configuration;
    Dispatcher dispatcher;
    btDbvtBroadphase broadphase;
    btCollisionWorld world;
};

} // namespace

const bench_engine bench_bullet = {
    "Bullet",
    [](const bench_scene *scene, uint32_t) -> void * { return new Peer(*scene); },
    [](void *state) { return static_cast<Peer *>(state)->tick(); },
    nullptr,
    [](void *state) { delete static_cast<Peer *>(state); },
    nullptr,
};
