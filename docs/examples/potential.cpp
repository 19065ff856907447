// An interatomic potential. One network gives each atom's energy from descriptors of its
// neighbours. Only a cluster's total energy and its forces are known, so the loss is the host's
// own, and libmlp gets its adjoints. The trained potential then drives molecular dynamics.
#include <mlp/mlp.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr int kAtoms = 5;
constexpr int kCoordinates = 3 * kAtoms;
constexpr int kDescriptors = 8;  // for each atom
constexpr double kTimeStep = 0.005;

using Vector = std::array<double, kCoordinates>;
using PerAtom = std::array<double, kAtoms>;
using PerDescriptor = std::array<double, kAtoms * kDescriptors>;

void check(mlp_status status) {
  if (status == MLP_OK) return;
  std::fprintf(stderr, "%s\n", mlp_last_error());
  std::exit(1);
}

// Calls visit(i, r, push) for each atom i and each other atom, at the distance r from it.
// push(slope, gradient) adds slope * dr/dx to a gradient by the positions.
template <class Visit>
void for_each_pair(const Vector& x, Visit visit) {
  for (int i = 0; i < kAtoms; ++i) {
    for (int j = 0; j < kAtoms; ++j) {
      if (j == i) continue;
      const double *from = &x[3 * j], *to = &x[3 * i];
      const double r = std::hypot(to[0] - from[0], to[1] - from[1], to[2] - from[2]);
      visit(i, r, [&](double slope, Vector& gradient) {
        for (int axis = 0; axis < 3; ++axis) {
          gradient[3 * i + axis] += slope * (to[axis] - from[axis]) / r;
          gradient[3 * j + axis] -= slope * (to[axis] - from[axis]) / r;
        }
      });
    }
  }
}

struct Energy {
  double value = 0;
  Vector forces{};
};

// Stands for a costly calculation: a metal whose binding goes as the root of the electron density.
Energy exact_energy(const Vector& x) {
  Energy energy;
  PerAtom density{};
  for_each_pair(x, [&](int i, double r, auto /*push*/) { density[i] += std::exp(4 * (1 - r)); });
  for (const double rho : density) energy.value -= std::sqrt(rho);
  for_each_pair(x, [&](int i, double r, auto push) {
    const double repulsion = 0.1 * std::exp(10 * (1 - r));
    energy.value += repulsion;
    push(10 * repulsion - 2 * std::exp(4 * (1 - r)) / std::sqrt(density[i]), energy.forces);
  });
  return energy;
}

// How many neighbours each atom has near each of several distances, and how that changes as the
// atoms move.
struct Descriptors {
  explicit Descriptors(const Vector& x) {
    for_each_pair(x, [&](int i, double r, auto push) {
      for (int k = 0; k < kDescriptors; ++k) {
        const double offset = r - (0.6 + 0.2 * k), bell = std::exp(-10 * offset * offset);
        values[i * kDescriptors + k] += bell;
        push(-20 * offset * bell, gradients[i * kDescriptors + k]);
      }
    });
  }

  PerDescriptor values{};
  std::array<Vector, kAtoms * kDescriptors> gradients{};
};

// Each atom is one row for the network.
Energy learned_energy(const mlp_model* model, const Descriptors& descriptors) {
  PerAtom energies;
  PerDescriptor slopes;
  check(mlp_jacobian_f64(model, kAtoms, descriptors.values.data(), kDescriptors, energies.data(), 1,
                         slopes.data()));
  Energy energy;
  for (const double part : energies) energy.value += part;
  for (std::size_t d = 0; d < slopes.size(); ++d) {
    for (int c = 0; c < kCoordinates; ++c)
      energy.forces[c] -= slopes[d] * descriptors.gradients[d][c];
  }
  return energy;
}

struct Frame {
  Descriptors descriptors;
  Energy exact;
};

// Hands over the adjoints of (the energy's error)^2 + |the forces' error|^2.
void accumulate(mlp_trainer* trainer, const mlp_model* model, const Frame& frame) {
  const Energy energy = learned_energy(model, frame.descriptors);
  PerAtom by_energy;
  by_energy.fill(2 * (energy.value - frame.exact.value));
  PerDescriptor by_slope{};
  for (std::size_t d = 0; d < by_slope.size(); ++d) {
    for (int c = 0; c < kCoordinates; ++c)
      by_slope[d] -=
          2 * (energy.forces[c] - frame.exact.forces[c]) * frame.descriptors.gradients[d][c];
  }
  check(mlp_trainer_accumulate(trainer, MLP_FLOAT64, kAtoms, frame.descriptors.values.data(),
                               kDescriptors, by_energy.data(), 1, by_slope.data()));
}

// A scaling needs only typical rows, and an even part of the total is a typical atom's energy.
void fit_scaling(mlp_trainer* trainer, const std::vector<Frame>& frames) {
  std::vector<double> x, y;
  for (const Frame& frame : frames) {
    x.insert(x.end(), frame.descriptors.values.begin(), frame.descriptors.values.end());
    y.insert(y.end(), kAtoms, frame.exact.value / kAtoms);
  }
  mlp_dataset* sample = nullptr;
  check(mlp_dataset_create(MLP_FLOAT64, static_cast<int64_t>(y.size()), x.data(), kDescriptors,
                           kDescriptors, &sample));
  check(mlp_dataset_set_targets(sample, MLP_FLOAT64, y.data(), 1, 1));
  check(mlp_trainer_fit_scaling(trainer, sample));
  mlp_dataset_free(sample);
}

mlp_model* train(const std::vector<Frame>& frames) {
  mlp_options* options = nullptr;
  mlp_model* model = nullptr;
  mlp_trainer* trainer = nullptr;
  check(mlp_options_create(&options));
  check(mlp_options_set(options, "hidden", "16,16"));
  check(mlp_options_set(options, "activation", "silu"));  // smooth, as forces need
  check(mlp_options_set(options, "precision", "float64"));
  check(mlp_options_set(options, "optimizer", "soap"));
  check(mlp_model_create(kDescriptors, 1, options, &model));
  check(mlp_trainer_create(model, nullptr, &trainer));
  fit_scaling(trainer, frames);

  constexpr int kSteps = 1500, kBatch = 10;
  for (int step = 0; step < kSteps; ++step) {
    std::array<char, 32> rate;
    std::snprintf(rate.data(), rate.size(), "%g", 0.01 * (kSteps - step) / kSteps);
    check(mlp_trainer_set_option(trainer, "lr", rate.data()));
    for (int at = step * kBatch; at < (step + 1) * kBatch; ++at)
      accumulate(trainer, model, frames[at % frames.size()]);
    check(mlp_trainer_apply_gradient(trainer));
  }
  mlp_trainer_free(trainer);
  mlp_options_free(options);
  return model;
}

// Atoms of mass 1, which start at rest from a triangular bipyramid that is pulled out of shape.
struct Cluster {
  explicit Cluster(double strain) {
    for (int c = 0; c < kCoordinates; ++c) x[c] += strain * std::sin(c * c);
  }

  // One step of position Verlet.
  template <class Potential>
  void advance(Potential potential) {
    for (int c = 0; c < kCoordinates; ++c) x[c] += kTimeStep / 2 * v[c];
    const Vector forces = potential(x).forces;
    for (int c = 0; c < kCoordinates; ++c) {
      v[c] += kTimeStep * forces[c];
      x[c] += kTimeStep / 2 * v[c];
    }
  }

  [[nodiscard]] double kinetic_energy() const {
    double sum = 0;
    for (const double speed : v) sum += speed * speed / 2;
    return sum;
  }

  Vector x{0.58, 0, 0, -0.29, 0.5, 0, -0.29, -0.5, 0, 0, 0, 0.82, 0, 0, -0.82};
  Vector v{};
};

}  // namespace

int main() {
  std::vector<Frame> frames;
  for (Cluster hot(0.1); frames.size() < 300;) {
    frames.push_back({Descriptors(hot.x), exact_energy(hot.x)});
    for (int step = 0; step < 50; ++step) hot.advance(exact_energy);
  }
  mlp_model* const model = train(frames);
  const auto learned = [&](const Vector& x) { return learned_energy(model, Descriptors(x)); };

  // The forces are the exact gradient of the learned energy, so the dynamics conserves that.
  Cluster cluster(-0.07);
  const double start = learned(cluster.x).value;
  constexpr int kChecks = 200;
  double drift = 0, kinetic = 0, squared_error = 0, squared_force = 0;
  for (int count = 0; count < kChecks; ++count) {
    for (int step = 0; step < 100; ++step) cluster.advance(learned);
    const Energy energy = learned(cluster.x), exact = exact_energy(cluster.x);
    drift = std::max(drift, std::abs(energy.value + cluster.kinetic_energy() - start));
    kinetic += cluster.kinetic_energy() / kChecks;
    for (int c = 0; c < kCoordinates; ++c) {
      squared_error += std::pow(energy.forces[c] - exact.forces[c], 2);
      squared_force += std::pow(exact.forces[c], 2);
    }
  }
  const double force_error = std::sqrt(squared_error / squared_force);
  std::printf(
      "the forces are off by %.2f%%, and the energy strays by %.3f%% of the kinetic energy\n",
      100 * force_error, 100 * drift / kinetic);
  std::printf("predicted %.4f, exact %.4f\n", learned(cluster.x).value,
              exact_energy(cluster.x).value);
  mlp_model_free(model);
  return force_error < 0.05 && drift < 0.002 * kinetic ? 0 : 1;
}
