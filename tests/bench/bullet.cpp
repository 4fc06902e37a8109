// A baseline: Bullet cut down to its broad phase, and one GJK test for each pair whose boxes
// overlap. It does not sweep. docs/performance.md lists the other set-ups that were slower.
#include "bench/engine.h"
#include "bench/walls.h"

#include <BulletCollision/NarrowPhaseCollision/btConvexPenetrationDepthSolver.h>
#include <BulletCollision/NarrowPhaseCollision/btGjkPairDetector.h>
#include <algorithm>
#include <btBulletCollisionCommon.h>
#include <memory>
#include <utility>
#include <vector>

namespace
{

constexpr int most_colliders = 3;
constexpr btScalar margin_metres = 1, predicted_ticks = 40; // the room in a moving box

struct Body {
    btTransform pose;
    btDbvtVolume box;
    const btConvexShape *shape;
};

Body body_at(const btConvexShape &shape, const btTransform &pose)
{
    Body body{pose, {}, &shape};
    shape.getAabb(pose, body.box.tMins(), body.box.tMaxs());
    return body;
}

btDbvtVolume shifted(const btDbvtVolume &box, const btVector3 &by)
{
    return btDbvtVolume::FromMM(box.Mins() + by, box.Maxs() + by);
}

btMatrix3x3 yawed(float degrees)
{
    btScalar sine = btSin(btRadians(degrees)), cosine = btCos(btRadians(degrees));
    return {cosine, 0, sine, 0, 1, 0, -sine, 0, cosine};
}

// Without a margin, a box or a cylinder has sharp edges, as ours do.
std::unique_ptr<btConvexShape> make_shape(const bench_volume &volume)
{
    const float *half = volume.half;
    if (volume.shape == BENCH_SPHERE)
        return std::make_unique<btSphereShape>(half[0]);
    std::unique_ptr<btConvexShape> shape;
    if (volume.shape == BENCH_BOX)
        shape = std::make_unique<btBoxShape>(btVector3{half[0], half[1], half[2]});
    else
        shape = std::make_unique<btCylinderShape>(btVector3{half[0], half[1], half[0]});
    shape->setMargin(0);
    return shape;
}

// Takes GJK's answer. It also stands in for the depth solver, since nobody asks how deep.
struct Verdict : btDiscreteCollisionDetectorInterface::Result, btConvexPenetrationDepthSolver {
    bool touches = false;

    void setShapeIdentifiersA(int /*part*/, int /*index*/) override
    {
    }
    void setShapeIdentifiersB(int /*part*/, int /*index*/) override
    {
    }

    void addContactPoint(const btVector3 & /*normal*/, const btVector3 & /*point*/,
                         btScalar distance) override
    {
        touches |= distance <= 0;
    }

    bool calcPenDepth(btSimplexSolverInterface & /*simplex*/, const btConvexShape * /*a*/,
                      const btConvexShape * /*b*/, const btTransform & /*pose_a*/,
                      const btTransform & /*pose_b*/, btVector3 &axis, btVector3 & /*on_a*/,
                      btVector3 & /*on_b*/, btIDebugDraw * /*draw*/) override
    {
        touches = true;
        axis.setZero();
        return false;
    }
};

btVector3 support(const Body &body, const btVector3 &direction)
{
    return body.pose(
        body.shape->localGetSupportVertexWithoutMarginNonVirtual(direction * body.pose.getBasis()));
}

// `axis` is the unit vector from b to a that last separated them, or zero. While it still does, GJK
// is skipped.
bool touches(const Body &a, const Body &b, btVector3 &axis)
{
    if (!Intersect(a.box, b.box))
        return false;
    btScalar margins = a.shape->getMarginNonVirtual() + b.shape->getMarginNonVirtual();
    if (!axis.isZero() && axis.dot(support(a, -axis) - support(b, axis)) > margins)
        return false;
    Verdict verdict;
    btVoronoiSimplexSolver simplex;
    btGjkPairDetector gjk(a.shape, b.shape, &simplex, &verdict);
    btGjkPairDetector::ClosestPointInput input;
    input.m_transformA = a.pose;
    input.m_transformB = b.pose;
    input.m_maximumDistanceSquared = margins * margins;
    gjk.getClosestPointsNonVirtual(input, verdict, nullptr);
    axis = gjk.getCachedSeparatingAxis();
    if (verdict.touches || axis.fuzzyZero())
        axis.setZero();
    else
        axis.normalize();
    return verdict.touches;
}

struct Pair {
    const Body *other;
    bool is_in = false; // inside the trigger, or a candidate for the focus
    int collider = 0;   // the one that touched last, which is tried first
    btVector3 axes[most_colliders] = {{0, 0, 0}, {0, 0, 0}, {0, 0, 0}};
};

// A box with room to move in, and a pair for each body whose box overlaps it.
struct Proxy {
    btDbvtVolume box = btDbvtVolume::FromCR({0, 0, 0}, 0);
    std::vector<Pair> pairs;
    btDbvtNode *leaf = nullptr;

    void pair_with(const Body *other)
    {
        if (std::none_of(pairs.begin(), pairs.end(),
                         [&](const Pair &pair) { return pair.other == other; }))
            pairs.push_back({other});
    }
};

// The tree that btDbvtBroadphase is made of. One for each filter group is faster than that class,
// which keeps the players in a tree and pairs them before it filters the pairs out.
class Tree : public btDbvt
{
  public:
    template <typename Visit> void each_in(const btDbvtVolume &box, Visit visit)
    {
        struct Visitor : ICollide {
            Visit &visit;
            explicit Visitor(Visit &function) : visit(function)
            {
            }
            using ICollide::Process;
            void Process(const btDbvtNode *leaf) override
            {
                visit(leaf->data);
            }
        } visitor(visit);
        collideTVNoStackAlloc(m_root, box, stack, visitor);
    }

  private:
    btNodeStack stack;
};

btDbvtVolume with_room(btDbvtVolume box, const btVector3 &step)
{
    box.Expand({margin_metres, 0, margin_metres});
    box.SignedExpand(step * predicted_ticks);
    return box;
}

btVector3 half_of(const Body &box)
{
    return static_cast<const btBoxShape *>(box.shape)->getHalfExtentsWithoutMargin();
}

btVector3 nearest_point(const Body &box, const btVector3 &to)
{
    btVector3 local = box.pose.invXform(to);
    local.setMax(-half_of(box));
    local.setMin(half_of(box));
    return box.pose(local);
}

// Whether the chest's nearest point or one of its upright edges is within the angle.
bool is_ahead(const Body &chest, const btVector3 &eye, const btVector3 &forward)
{
    auto is_within = [&](const btVector3 &point) {
        btVector3 toward = (point - eye) * btVector3{1, 0, 1};
        return forward.dot(toward) >= btCos(btRadians(BENCH_MAX_ANGLE)) * toward.length();
    };
    auto edge = [&](btScalar x, btScalar z) {
        return chest.pose(half_of(chest) * btVector3{x, 0, z});
    };
    return is_within(nearest_point(chest, eye)) || is_within(edge(1, 1)) ||
           is_within(edge(1, -1)) || is_within(edge(-1, 1)) || is_within(edge(-1, -1));
}

struct Player {
    btVector3 pos;
    Proxy body;
};

struct Interactor {
    Proxy area;
    const Body *focus = nullptr;
};

struct Event {
    enum Kind { enter, exit, focus, unfocus } kind;
    uint32_t player;
    const Body *other;
};

class Peer
{
  public:
    explicit Peer(const bench_scene &played)
        : scene(played), reach(static_cast<btScalar>(scene.kind->reach)),
          players(scene.count - scene.first_player),
          interactors(scene.kind->reach > 0 ? players.size() : 0)
    {
        pack.setMargin(0);
        bodies.reserve(scene.first_player + scene.walls);
        for (uint32_t i = 0; i < scene.first_player; i++)
            add(i < scene.first_chest ? triggers : chests, scene.volumes[i], position(i));
        for (uint32_t cell = 0; cell < scene.walls; cell++) {
            bench_wall wall = bench_wall_of(&scene, cell);
            add(walls, wall.box, btVector3(wall.pos.x, wall.pos.y, wall.pos.z));
        }
        for (Tree *tree : {&triggers, &chests, &walls})
            tree->optimizeTopDown();
        for (uint32_t i = 0; i < players.size(); i++)
            players[i].pos = position(scene.first_player + i);
        tick();
    }

    bench_counts tick()
    {
        events.clear();
        for (uint32_t i = scene.first_mover; i < scene.first_player; i++)
            move_trigger(i);
        for (uint32_t i = 0; i < players.size(); i++)
            move_player(i);
        bench_counts counts = {0, 0, events.size()};
        for (const Event &event : events) {
            counts.enters += event.kind == Event::enter;
            counts.focuses += event.kind == Event::focus;
        }
        return counts;
    }

  private:
    btVector3 position(uint32_t body) const
    {
        const float *pos = scene.positions[body];
        return {pos[0], pos[1], pos[2]};
    }

    btMatrix3x3 facing(uint32_t player) const
    {
        return yawed(scene.headings[scene.first_player + player - scene.first_mover]);
    }

    void add(Tree &tree, const bench_volume &volume, const btVector3 &pos)
    {
        shapes.push_back(make_shape(volume));
        bodies.push_back(body_at(*shapes.back(), btTransform(yawed(volume.yaw), pos)));
        leaves.push_back(tree.insert(bodies.back().box, &bodies.back()));
    }

    void move_trigger(uint32_t index)
    {
        Body &trigger = bodies[index];
        btVector3 step = position(index) - trigger.pose.getOrigin();
        trigger.pose.setOrigin(position(index));
        trigger.shape->getAabb(trigger.pose, trigger.box.tMins(), trigger.box.tMaxs());
        if (leaves[index]->volume.Contain(trigger.box))
            return;
        btDbvtVolume box = with_room(trigger.box, step);
        triggers.update(leaves[index], box);
        proxies.each_in(box,
                        [&](void *proxy) { static_cast<Proxy *>(proxy)->pair_with(&trigger); });
    }

    // Searches the tree only if `box` has left the proxy's box, and returns whether it had. A pair
    // that is in stays, so that its end is noticed.
    bool update(Proxy &proxy, Tree &tree, const btDbvtVolume &box, const btVector3 &step)
    {
        if (proxy.box.Contain(box))
            return false;
        proxy.box = bench_scene_has(&scene, BENCH_TELEPORTS) ? box : with_room(box, step);
        std::vector<Pair> &pairs = proxy.pairs;
        pairs.erase(std::remove_if(pairs.begin(), pairs.end(),
                                   [&](const Pair &pair) {
                                       return !pair.is_in && !Intersect(pair.other->box, proxy.box);
                                   }),
                    pairs.end());
        tree.each_in(proxy.box, [&](void *body) { proxy.pair_with(static_cast<Body *>(body)); });
        return true;
    }

    void move_player(uint32_t index)
    {
        Player &player = players[index];
        btVector3 pos = position(scene.first_player + index), step = pos - player.pos;
        player.pos = pos;
        btDbvtVolume box = shifted(player_box, pos);
        Proxy &proxy = player.body;
        if (update(proxy, triggers, box, step) && bench_scene_has(&scene, BENCH_MOVING_TRIGGERS)) {
            if (proxy.leaf)
                proxies.update(proxy.leaf, proxy.box);
            else
                proxy.leaf = proxies.insert(proxy.box, &proxy);
        }
        for (Pair &pair : proxy.pairs) {
            bool is_in = Intersect(box, pair.other->box) && any_collider_touches(index, pair);
            if (is_in != pair.is_in)
                events.push_back({is_in ? Event::enter : Event::exit, index, pair.other});
            pair.is_in = is_in;
        }
        if (!interactors.empty())
            update_focus(index, step);
    }

    Body collider_of(uint32_t player, int collider) const
    {
        const btVector3 &pos = players[player].pos;
        if (collider == 0)
            return {btTransform(btMatrix3x3::getIdentity(), pos), shifted(capsule_box, pos),
                    &capsule};
        btMatrix3x3 turn = facing(player);
        if (collider == 1)
            return body_at(hand, btTransform(turn, pos + turn * btVector3(BENCH_HAND_POS)));
        return body_at(pack, btTransform(turn, pos + turn * btVector3(BENCH_PACK_POS)));
    }

    bool any_collider_touches(uint32_t player, Pair &pair) const
    {
        for (int tried = 0; tried < colliders; tried++) {
            if (touches(collider_of(player, pair.collider), *pair.other, pair.axes[pair.collider]))
                return true;
            pair.collider = (pair.collider + 1) % colliders;
        }
        return false;
    }

    bool is_hidden(const btVector3 &eye, const btVector3 &target)
    {
        const btVector3 ends[] = {eye, target};
        bool hidden = false;
        walls.each_in(btDbvtVolume::FromPoints(ends, 2), [&](void *found) {
            const Body &wall = *static_cast<Body *>(found);
            btScalar fraction = 1;
            btVector3 normal;
            hidden |= btRayAabb(wall.pose.invXform(eye), wall.pose.invXform(target), -half_of(wall),
                                half_of(wall), fraction, normal);
        });
        return hidden;
    }

    bool is_candidate(uint32_t player, const Body &area, Pair &pair)
    {
        const Body &chest = *pair.other;
        const btVector3 &eye = area.pose.getOrigin();
        return Intersect(area.box, chest.box) &&
               (!bench_scene_has(&scene, BENCH_ANGLE_LIMIT) ||
                is_ahead(chest, eye, facing(player).getColumn(2))) &&
               touches(area, chest, pair.axes[0]) &&
               (walls.empty() || !is_hidden(eye, nearest_point(chest, eye)));
    }

    // A new candidate takes the focus. If the focus is lost, the nearest candidate takes it.
    void update_focus(uint32_t player, const btVector3 &step)
    {
        Interactor &interactor = interactors[player];
        const btVector3 &pos = players[player].pos;
        const Body area{btTransform(btMatrix3x3::getIdentity(), pos),
                        btDbvtVolume::FromCR(pos, reach.getRadius()), &reach};
        update(interactor.area, chests, area.box, step);

        const Body *nearest = nullptr, *nearest_new = nullptr;
        auto keep_nearer = [&](const Body *&best, const Body *chest) {
            if (!best ||
                pos.distance2(chest->pose.getOrigin()) < pos.distance2(best->pose.getOrigin()))
                best = chest;
        };
        bool is_kept = false;
        for (Pair &pair : interactor.area.pairs) {
            bool was_in = std::exchange(pair.is_in, is_candidate(player, area, pair));
            if (!pair.is_in)
                continue;
            is_kept |= pair.other == interactor.focus;
            keep_nearer(nearest, pair.other);
            if (!was_in)
                keep_nearer(nearest_new, pair.other);
        }
        if (is_kept && !nearest_new)
            return;
        if (interactor.focus)
            events.push_back({Event::unfocus, player, interactor.focus});
        interactor.focus = is_kept ? nearest_new : nearest;
        if (interactor.focus)
            events.push_back({Event::focus, player, interactor.focus});
    }

    // Around all of a player's colliders, whichever way it faces.
    btDbvtVolume box_of_player() const
    {
        btVector3 flat{1, 0, 1};
        btVector3 corner = btVector3(BENCH_PACK_POS).absolute() + btVector3(BENCH_PACK_SIZE) / 2;
        btScalar side = btMax((btVector3(BENCH_HAND_POS) * flat).length() + hand.getRadius(),
                              (corner * flat).length());
        btDbvtVolume box = capsule_box;
        if (colliders > 1)
            Merge(capsule_box, btDbvtVolume::FromCE({0, 0, 0}, flat * side), box);
        return box;
    }

    const bench_scene &scene;
    btCapsuleShape capsule{BENCH_PLAYER_RADIUS, BENCH_PLAYER_HEIGHT - 2 * BENCH_PLAYER_RADIUS};
    btSphereShape hand{BENCH_HAND_RADIUS}, reach;
    btBoxShape pack{btVector3(BENCH_PACK_SIZE) / 2};
    int colliders = bench_scene_has(&scene, BENCH_CHILD_COLLIDERS) ? most_colliders : 1;
    btDbvtVolume capsule_box = body_at(capsule, btTransform::getIdentity()).box;
    btDbvtVolume player_box = box_of_player();

    std::vector<std::unique_ptr<btConvexShape>> shapes;
    std::vector<Body> bodies; // the triggers, chests and walls
    std::vector<btDbvtNode *> leaves;
    Tree triggers, chests, walls;
    Tree proxies; // of the players, if the triggers move and so have to find them
    std::vector<Player> players;
    std::vector<Interactor> interactors;
    std::vector<Event> events;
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
