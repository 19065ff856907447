// Files are neither lost nor misread: crashes, full disks, odd paths and damage.
#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <thread>

#include "io/editor.hpp"
#include "io/output.hpp"
#include "io/samples.hpp"

namespace support {
namespace {

namespace fs = std::filesystem;
using mlp::Index;
using Output = Owner<mlp_output, mlp_output_free>;
using Draft = mlp::io::Output::Draft;

void write_text(const std::string& path, const std::string& text, int flags = 0) {
  const auto output = make<Output>(mlp_output_open, path.c_str(), flags);
  ok(mlp_output_write(output.get(), text.data(), text.size()));
  ok(mlp_output_commit(output.get()));
}

// Runs `body` in a child, which then exits as a program does, with HDF5's clean-up.
void expect_in_child(const std::function<bool()>& body) {
  EXPECT_EXIT(std::exit(body() ? 0 : 1), testing::ExitedWithCode(0), "^$");
}

// Root may write anywhere.
std::function<bool()> unprivileged(const std::function<bool()>& body) {
  return [body] {
    constexpr uid_t kNobody = 65534;
    const uid_t user = geteuid();
    unsetenv("TMPDIR");  // it may be closed to others
    return (user != 0 || seteuid(kNobody) == 0) && body() && seteuid(user) == 0;
  };
}

class Safety : public FileTest {
 protected:
  [[nodiscard]] Index files() const {
    return std::distance(fs::directory_iterator(scratch.path("")), {});
  }

  // Each damaged copy of the file is refused, or reads as the original does.
  void expect_no_silent_damage(const std::function<std::optional<Fingerprint>(const char*)>& load) {
    const std::string original = read_file(name);
    const Fingerprint expected = load(path).value();
    mlp::Random random(5, mlp::Stream::rows);
    int refused = 0;
    for (int trial = 0; trial < 1200; ++trial) {
      std::string bytes = original;
      const Index at = random.below(std::ssize(bytes));
      if (trial < 1000) {
        bytes[at] = static_cast<char>(bytes[at] ^ 1 << random.below(8));
      } else {
        bytes.resize(at);
      }
      const std::string damaged = scratch.write("damaged.h5", bytes);
      const auto loaded = load(damaged.c_str());
      fs::remove(damaged);
      ASSERT_TRUE(!loaded || (trial < 1000 && *loaded == expected)) << "byte " << at;
      refused += loaded ? 0 : 1;
    }
    EXPECT_GT(refused, 1000);
    expect_in_child([] { return H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_ALL) == 0; });
  }
};

template <class Handle, auto kLoad>
std::optional<Fingerprint> fingerprint_of(const char* path) {
  typename Handle::pointer handle = nullptr;
  const mlp_status status = kLoad(path, &handle);
  if (status == MLP_OK) return Fingerprint(*Handle(handle));
  EXPECT_EQ(status, MLP_ERROR_FORMAT) << mlp_last_error();
  return {};
}

TEST_F(Safety, OutputChangesNothingBeforeItsCommit) {
  for (const Draft draft : {Draft::unnamed_if_possible, Draft::named}) {
    scratch.write("file.h5", "old");
    for (const bool commits : {false, true}) {
      mlp::io::Output output(name, draft);
      mlp::io::Output rival(name, draft);
      output.append(std::as_bytes(std::span("new", 3)));
      rival.append(std::as_bytes(std::span("rival", 5)));
      EXPECT_EQ(read_file(name), "old");
      if (!commits) continue;
      output.commit();
      EXPECT_THROW(output.commit(), mlp::Error);
    }
    EXPECT_EQ(read_file(name), "new");
    EXPECT_EQ(files(), 1);
  }
}

TEST_F(Safety, NextSaveClearsTheDraftOfAKilledOne) {
  EXPECT_EXIT(
      {
        const mlp::io::Output output(name, Draft::named);
        raise(SIGKILL);
      },
      testing::KilledBySignal(SIGKILL), "");
  EXPECT_EQ(files(), 1);
  write_text(name, "new");
  EXPECT_EQ(files(), 1);
  EXPECT_EQ(read_file(name), "new");
}

TEST_F(Safety, OutputFollowsLinksAndKeepsPermissions) {
  fs::create_directory(scratch.path("runs"));
  fs::create_symlink("runs/link", name);
  fs::create_symlink("real", scratch.path("runs/link"));
  const mode_t mask = umask(027);
  write_text(name, "first");
  umask(mask);
  EXPECT_EQ(fs::status(name).permissions(), fs::perms(0640));
  fs::permissions(name, fs::perms(0604));
  write_text(name, "second");
  EXPECT_TRUE(fs::is_symlink(name));
  EXPECT_EQ(read_file(scratch.path("runs/real")), "second");
  EXPECT_EQ(fs::status(name).permissions(), fs::perms(0604));
  write_text(scratch.path(std::string(255, 'n')), "the longest name");
}

TEST_F(Safety, OutputWritesToDevicesPipesAndDescriptors) {
  const Model model = sample_model();
  expect_in_child(unprivileged([&] {
    return mlp_model_save(model.get(), "/dev/null") == MLP_OK &&
           fails(mlp_model_save(model.get(), "/dev/full"), MLP_ERROR_FILE, "No space left");
  }));

  const std::string log = scratch.write("log", "earlier ");
  expect_in_child([&] {
    dup2(open(log.c_str(), O_WRONLY | O_APPEND), STDOUT_FILENO);
    write_text("/dev/stdout", "later");
    return true;
  });
  EXPECT_EQ(read_file(log), "earlier later");

  ASSERT_EQ(mkfifo(path, 0600), 0);
  mlp_file_kind kind = MLP_KIND_MODEL;
  ok(mlp_file_identify(path, &kind));  // neither this nor the next waits for the other end
  ok(mlp_file_check_output(path, MLP_KIND_MODEL, 0));
  EXPECT_EQ(kind, MLP_KIND_OTHER);
  const std::jthread writer([&] { EXPECT_EQ(mlp_model_save(model.get(), path), MLP_OK); });
  const std::string bytes = read_file(name);
  EXPECT_TRUE(Fingerprint(*make<Model>(mlp_model_load_memory, bytes.data(), bytes.size())) ==
              Fingerprint(*model));
}

TEST_F(Safety, HopelessPathsAreRefusedBeforehand) {
  const auto check = [&](const std::string& to) {
    return mlp_file_check_output(scratch.path(to).c_str(), MLP_KIND_MODEL, 0);
  };
  fs::create_symlink("loop", scratch.path("loop"));
  EXPECT_TRUE(fails(check(""), MLP_ERROR_FILE, "folder"));
  EXPECT_TRUE(fails(check("absent/"), MLP_ERROR_FILE, "No such file"));
  EXPECT_TRUE(fails(check("absent/m.h5"), MLP_ERROR_FILE, "No such file"));
  EXPECT_TRUE(fails(check("loop"), MLP_ERROR_FILE, "symbolic links"));
  EXPECT_TRUE(fails(check(std::string(300, 'n')), MLP_ERROR_FILE, "too long"));
  ok(check("m.h5"));
  EXPECT_EQ(files(), 1);
}

TEST_F(Safety, Hdf5OfAnotherKindIsReplacedOnlyByForce) {
  const Model model = sample_model();
  const auto kind = [&] {
    mlp_file_kind found{};
    ok(mlp_file_identify(path, &found));
    return found;
  };
  Editor(name, H5P_DEFAULT).set("/", "format", H5T_STD_I32LE, {1, 2});
  EXPECT_TRUE(
      fails(mlp_file_check_output(path, MLP_KIND_MODEL, 0), MLP_ERROR_FILE, "foreign HDF5"));
  EXPECT_TRUE(fails(mlp_model_save(model.get(), path), MLP_ERROR_FILE, "unless forced"));
  EXPECT_EQ(kind(), MLP_KIND_FOREIGN_HDF5);
  ok(mlp_model_save_ex(model.get(), path, MLP_FILE_FORCE));
  EXPECT_TRUE(fails(mlp_dataset_save(SampleRows(1).dataset.get(), path, 0), MLP_ERROR_FILE,
                    "libmlp model"));
  EXPECT_TRUE(fails(attempt<Output>(mlp_output_open, path, 0), MLP_ERROR_FILE, "libmlp model"));
  EXPECT_EQ(kind(), MLP_KIND_MODEL);
  fs::resize_file(name, 1000);
  EXPECT_TRUE(fails(mlp_model_save(model.get(), path), MLP_ERROR_FILE, "truncated"));
  write_text(name, "text", MLP_FILE_FORCE);
  EXPECT_EQ(kind(), MLP_KIND_OTHER);
  ok(mlp_dataset_save(SampleRows(1).dataset.get(), path, 0));
  EXPECT_EQ(kind(), MLP_KIND_DATASET);
}

TEST_F(Safety, CheckpointSurvivesKillsAt200Moments) {
  const std::array models{sample_model(1, "60,60"), sample_model(2, "60,60")};
  ok(mlp_model_save(models[0].get(), path));
  const auto start = std::chrono::steady_clock::now();
  ok(mlp_model_save(models[1].get(), path));
  const auto one_save = std::min<std::chrono::nanoseconds>(std::chrono::steady_clock::now() - start,
                                                           std::chrono::milliseconds(20));
  mlp::Random random(1, mlp::Stream::rows);
  for (int trial = 0; trial < 200; ++trial) {
    const pid_t child = fork();
    ASSERT_GE(child, 0);
    if (child == 0) {
      for (int turn = trial; mlp_model_save(models[turn % 2].get(), path) == MLP_OK;) ++turn;
      _exit(1);
    }
    std::this_thread::sleep_for(one_save * 3 * random.uniform());
    kill(child, SIGKILL);
    int status = 0;
    waitpid(child, &status, 0);
    ASSERT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    const Fingerprint loaded(*make<Model>(mlp_model_load, path));
    ASSERT_TRUE(loaded == Fingerprint(*models[0]) || loaded == Fingerprint(*models[1]));
  }
  ok(mlp_model_save(models[0].get(), path));
  EXPECT_EQ(files(), 1);
}

// A limit on file size fails a write as a full disk does, and needs no privileges.
TEST_F(Safety, FilesSurviveADiskThatFillsAtAnyPoint) {
  const Model model = sample_model();
  const SampleRows rows(30000);
  const std::string data = scratch.path("data.h5");
  ok(mlp_model_save(model.get(), path));
  ok(mlp_dataset_save(rows.dataset.get(), data.c_str(), 0));
  const std::string before = read_file(name) + read_file(data);
  expect_in_child([&] {
    std::signal(SIGXFSZ, SIG_IGN);
    bool refused = true;
    const auto leave_room = [](const std::string& of, rlim_t twentieths) {
      const rlimit limit{(fs::file_size(of) - 1) * twentieths / 20, RLIM_INFINITY};
      setrlimit(RLIMIT_FSIZE, &limit);
    };
    for (rlim_t room = 0; room <= 20; ++room) {
      leave_room(name, room);
      refused &= fails(mlp_model_save(model.get(), path), MLP_ERROR_FILE, "too large");
      leave_room(data, room);
      refused &=
          fails(mlp_dataset_save(rows.dataset.get(), data.c_str(), 0), MLP_ERROR_FILE, "too large");
    }
    const auto output = make<Output>(mlp_output_open, path, MLP_FILE_FORCE);
    return refused && mlp_output_write(output.get(), before.data(), before.size()) != MLP_OK &&
           mlp_output_commit(output.get()) != MLP_OK;
  });
  EXPECT_TRUE(read_file(name) + read_file(data) == before);
  EXPECT_EQ(files(), 2);
}

TEST_F(Safety, UnwritableFoldersAndFilesAreLeftAlone) {
  ok(mlp_model_save(sample_model().get(), path));
  const std::string before = read_file(name);
  for (const auto& [folder, file] : {std::pair(0555, 0666), std::pair(0777, 0444)}) {
    fs::permissions(scratch.path(""), fs::perms(folder));
    fs::permissions(name, fs::perms(file));
    expect_in_child(unprivileged([&] {
      return fails(mlp_file_check_output(path, MLP_KIND_MODEL, 0), MLP_ERROR_FILE,
                   "Permission denied") &&
             fails(mlp_model_save(sample_model(2).get(), path), MLP_ERROR_FILE,
                   "Permission denied");
    }));
    EXPECT_TRUE(read_file(name) == before);
  }
}

TEST_F(Safety, ReadingTakesNoLock) {
  ok(mlp_model_save(sample_model().get(), path));
  const mlp::io::Descriptor holder(open(path, O_RDONLY));
  ASSERT_EQ(flock(holder.get(), LOCK_EX | LOCK_NB), 0);
  using Archive = Owner<mlp_archive, mlp_archive_free>;
  EXPECT_EQ(attempt<Model>(mlp_model_load, path), MLP_OK);
  EXPECT_EQ(attempt<Archive>(mlp_archive_open, path, MLP_FILE_ALLOW_EXTERNAL), MLP_OK);
}

TEST_F(Safety, DamagedCheckpointsAreNeverMisread) {
  ok(mlp_model_save(sample_model(1, "9").get(), path));
  expect_no_silent_damage(fingerprint_of<Model, mlp_model_load>);
}

TEST_F(Safety, AHeaderMistakenForTheOldKindLeavesHdf5Silent) {
  ok(mlp_model_save(sample_model().get(), path));
  std::string bytes = read_file(name);
  bytes[bytes.rfind("OHDR")] = 1;
  expect_in_child([&] {
    return attempt<Model>(mlp_model_load_memory, bytes.data(), bytes.size()) == MLP_ERROR_FORMAT;
  });
}

TEST_F(Safety, DamagedDatasetsAreNeverMisread) {
  const SampleRows rows(50);
  rows.dataset->schema = sample_schema();
  rows.dataset->schema.notes["long"].resize(3000);
  ok(mlp_dataset_save(rows.dataset.get(), path, 0));
  expect_no_silent_damage(fingerprint_of<Dataset, mlp_dataset_load>);
}

}  // namespace
}  // namespace support
