#include "exchange/hugging-face/safetensors.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "base/half.h"

namespace jebena::hugging_face {
namespace {

constexpr std::string_view kSuffix = ".safetensors";
constexpr size_t kMaxShards = 256;

std::set<std::string> ShardNames(const std::filesystem::path& folder) {
  if (std::filesystem::exists(folder / "model.safetensors")) return {"model.safetensors"};
  const std::filesystem::path index = folder / "model.safetensors.index.json";
  if (!std::filesystem::exists(index)) {
    for (const char* pickle : {"pytorch_model.bin", "pytorch_model.bin.index.json"}) {
      Require(
          !std::filesystem::exists(folder / pickle),
          "{}: a pickle can run code, so it is not read. If you trust it, convert it in Python: "
          "transformers.AutoModelForCTC.from_pretrained(FOLDER).save_pretrained(FOLDER), or "
          "AutoModel for one without a head, writes model.safetensors",
          (folder / pickle).string());
    }
    throw Error("{}: it has no model.safetensors", folder.string());
  }
  const JsonObject files = JsonObject::Read(index).Object("weight_map");
  std::set<std::string> names;
  for (const std::string& tensor : files.Keys()) {
    const std::string name = files.Text(tensor);
    Require(name.ends_with(kSuffix) &&
                name.find_first_of(std::string_view("/\0", 2)) == std::string::npos,
            "{}: expected a {} file of the same folder, found {}", files.place(), kSuffix,
            Quote(name));
    names.insert(name);
  }
  Require(names.size() <= kMaxShards, "{}: it lists more than {} files", files.place(), kMaxShards);
  return names;
}

JsonObject ReadHeader(Input& input) {
  Require(!input.Peek(16).starts_with("version https://"),
          "{}: it is only a pointer of Git LFS; run git lfs pull in its folder", input.name());
  std::array<char, sizeof(uint64_t)> length{};
  const bool has_length = input.ReadUpTo(length) == length.size();
  const auto size = std::bit_cast<uint64_t>(length);
  Require(has_length &&
              size <= static_cast<uint64_t>(std::min(input.BytesLeft().value(), kMaxJsonBytes)),
          "{}: it is cut short, or is no safetensors file", input.name());
  std::string text(size, ' ');
  input.ReadUpTo(text);
  return {text, input.name()};
}

float FromHalf(uint16_t bits) { return static_cast<float>(static_cast<double>(Half{bits})); }
float FromBfloat16(uint16_t bits) { return std::bit_cast<float>(uint32_t{bits} << 16U); }

template <class Element>
std::vector<Element> ReadElements(Input& input, int64_t count) {
  std::vector<Element> values(count);
  const std::span bytes(reinterpret_cast<char*>(values.data()), sizeof(Element) * count);
  Require(input.ReadUpTo(bytes) == bytes.size(), "{}: it is cut short", input.name());
  return values;
}

}  // namespace

Safetensors::Shard::Shard(const std::filesystem::path& file)
    : input(RegularFile(file)),
      header(ReadHeader(input)),
      start(input.offset()),
      size(input.BytesLeft().value()) {}

Safetensors::Safetensors(const std::filesystem::path& folder) : folder_(folder) {
  for (const std::string& file : ShardNames(folder)) {
    Shard& shard = shards_.emplace_back(folder / file);
    for (const std::string& name : shard.header.Keys()) shard_of_[name] = &shard;
  }
}

Vector Safetensors::Read(const std::string& name, const std::vector<int64_t>& shape) {
  constexpr int64_t kAny = std::numeric_limits<int64_t>::max();
  Require(Has(name), "{}: the weights lack {}", folder_.string(), Quote(name));
  Shard& shard = *shard_of_.at(name);
  const JsonObject tensor = shard.header.Object(name);
  const std::string& place = tensor.place();
  const std::vector<int64_t> found = tensor.Ints("shape", 0, kAny);
  Require(found == shape, "{}: by config.json its shape is {}, but it is {}", place, shape,
          Quote(fmt::format("{}", found)));
  const std::string type = tensor.Text("dtype");
  Require(type == "F32" || type == "F16" || type == "BF16",
          "{}: expected F32, F16 or BF16, found {}", place, Quote(type));

  const std::vector<int64_t> ends = tensor.Ints("data_offsets", 0, kAny);
  Require(ends.size() == 2 && ends[0] <= ends[1] && ends[1] <= shard.size,
          "{}: it lies outside the file, which may be cut short", place);
  const int64_t bytes = ends[1] - ends[0];
  const int width = type == "F32" ? 4 : 2;
  double wanted = width;  // It cannot overflow.
  for (const int64_t size : shape) wanted *= static_cast<double>(size);
  Require(wanted == static_cast<double>(bytes), "{}: its {} bytes do not fit its shape", place,
          bytes);
  shard.bytes_read += bytes;
  Require(shard.bytes_read <= shard.size, "{}: it overlaps other tensors", place);

  shard.input.Seek(shard.start + ends[0]);
  Vector values;
  if (type == "F32") {
    values = ReadElements<float>(shard.input, bytes / width);
  } else {
    std::ranges::transform(ReadElements<uint16_t>(shard.input, bytes / width),
                           std::back_inserter(values), type == "F16" ? FromHalf : FromBfloat16);
  }
  Require(std::ranges::all_of(values, [](float value) { return std::isfinite(value); }),
          "{}: it holds NaN or infinity", place);
  return values;
}

}  // namespace jebena::hugging_face
