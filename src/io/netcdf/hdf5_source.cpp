#include "io/netcdf/hdf5_source.hpp"

#include <map>

#include "core/error.hpp"
#include "io/netcdf_lock.hpp"
#include "io/raw/cache.hpp"

namespace ensign {

struct Hdf5Source::Handles {
  explicit Handles(const Hdf5Source& source) {
    source.file_->require_unchanged();
    const auto lock = lock_netcdf();
    const hid_t id = H5Fopen(source.file_->absolute_path().c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
    file = std::make_unique<Hdf5Id>(source.checked(id, "open it"));
  }
  Handles(const Handles&) = delete;
  Handles& operator=(const Handles&) = delete;
  ~Handles() {
    const auto lock = lock_netcdf();
    objects.clear();
    file.reset();
  }

  std::unique_ptr<Hdf5Id> file;
  std::map<std::string, Hdf5Id> objects;
};

Hdf5Source::Hdf5Source(std::shared_ptr<const InputFile> file)
    : file_(std::move(file)), has_user_block_(file_->read_up_to(1, 3) != "HDF") {}

Hdf5Source::~Hdf5Source() {
  close();
}

void Hdf5Source::close() const {
  open_file_cache().drop_all(this);
}

void Hdf5Source::with_object(const std::string& path, const std::function<void(hid_t)>& use) const {
  // An open HDF5 file holds a megabyte or two, and an open dataset may hold a chunk cache.
  constexpr std::size_t cost = 6;
  constexpr std::size_t most_objects = 4;
  const auto handles = open_file_cache().get(this, 0, cost, [&] { return std::make_shared<Handles>(*this); });
  const auto lock = lock_netcdf();
  auto object = handles->objects.find(path);
  if (object == handles->objects.end()) {
    if (handles->objects.size() >= most_objects) handles->objects.clear();
    const hid_t id = checked(H5Oopen(*handles->file, path.c_str(), H5P_DEFAULT), "open " + path);
    object = handles->objects.emplace(path, id).first;
  }
  use(object->second);
}

void Hdf5Source::fail(std::string_view doing) const {
  std::vector<std::string> reasons;  // the innermost first
  const auto collect = [](unsigned, const H5E_error2_t* error, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(error->desc != nullptr ? error->desc : "");
    return herr_t{0};
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, collect, &reasons);
  for (const std::string& reason : reasons) {
    if (reason.starts_with("truncated file")) {
      reject_truncated(file_->name(),
                       fmt::format("it has {} bytes, fewer than its header promises", file_->size()));
    }
    if (reason.find("lock") != std::string::npos && reason.find("block") == std::string::npos) {
      reject(file_->name(), "another program is writing it, or its file system has no locks",
             "Wait for that program, or set HDF5_USE_FILE_LOCKING=FALSE");
    }
    if (reason.starts_with("bad version number")) {
      reject(file_->name(),
             fmt::format("it is damaged, or of a newer HDF5 than this {}.{} ({})", H5_VERS_MAJOR,
                         H5_VERS_MINOR, reason),
             "Copy it again, or rewrite it with nccopy where it was made");
    }
    if (reason.starts_with("required filter")) {
      reject(file_->name(), fmt::format("cannot {}: {}", doing, reason),
             "Set HDF5_PLUGIN_PATH to the filter's plug-in, or rewrite the file with nccopy -F none");
    }
  }
  reject_damaged(file_->name(), fmt::format("HDF5 cannot {} ({})", doing,
                                            reasons.empty() ? "no reason given" : reasons.front()));
}

}  // namespace ensign
