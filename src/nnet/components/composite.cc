#include <algorithm>
#include <array>

#include "base/integers.h"
#include "nnet/components/component-info.h"
#include "nnet/components/component-io.h"

namespace jebena {
namespace {

constexpr std::string_view kCompositeType = "CompositeComponent";

// Kaldi's rule: a member is not random, and its rows depend neither on others nor on their index.
// Our types that work on whole sequences are exempt, since the plan runs each member as a node.
void RequireCanBeMember(std::string_view type) {
  constexpr std::array<std::string_view, 14> kExcluded = {
      "BackpropTruncationComponent",
      kCompositeType,
      "ConstantComponent",
      "DistributeComponent",
      "DropoutComponent",
      "DropoutMaskComponent",
      "GaussianSampleComponent",
      "GeneralDropoutComponent",
      "RestrictedAttentionComponent",
      "SpecAugmentTimeMaskComponent",
      "StatisticsExtractionComponent",
      "StatisticsPoolingComponent",
      "TdnnComponent",
      "TimeHeightConvolutionComponent",
  };
  Require(std::find(kExcluded.begin(), kExcluded.end(), type) == kExcluded.end(),
          "a {} cannot be part of a {}", type, kCompositeType);
}

}  // namespace

class MemberList final : public SelfStored {
 public:
  MemberList() = default;
  MemberList(const MemberList& other) {
    for (const auto& member : other.members_) members_.push_back(member->Clone());
  }
  MemberList& operator=(const MemberList&) = delete;

  [[nodiscard]] const std::vector<std::unique_ptr<Component>>& all() const { return members_; }

  void Append(std::unique_ptr<Component> member) {
    RequireCanBeMember(member->Type());
    if (!members_.empty()) {
      Require(member->InputDim() == members_.back()->OutputDim(),
              "it takes dim {}, but the one before it gives dim {}", member->InputDim(),
              members_.back()->OutputDim());
    }
    members_.push_back(std::move(member));
  }

  void Read(Reader& reader) override {
    const int count = reader.Count();
    while (Size(members_) < count) {
      WithContext(fmt::format("member {}", members_.size() + 1), [&] {
        // Before it is read, or a file could nest them without end.
        if (reader.Accept(fmt::format("<{}>", kCompositeType))) RequireCanBeMember(kCompositeType);
        Append(ReadComponent(reader));
      });
    }
  }

  void Write(Writer& writer) const override {
    writer.Int(Size(members_));
    for (const auto& member : members_) WriteComponent(writer, *member);
  }

 private:
  std::vector<std::unique_ptr<Component>> members_;
};

class Composite final : public ComponentOf<Composite, Trainable<WithoutPasses>> {
 public:
  static constexpr std::string_view kType = kCompositeType;
  static constexpr ComponentHelp kHelp = {
      "Its members, one after another, each a quoted line such as 'type=TanhComponent dim=8'. "
      "None may be random, or be one of Kaldi's types that read other frames. Each has its own "
      "learning rate; max-change and L2 are those of the whole. Unlike in Kaldi, they get all "
      "rows at once, whatever max-rows-process says, so batch-norm and natural gradient within it "
      "see the whole minibatch.",
      "num-components! component1! component2 ... max-rows-process=4096"};

  void Fields(const FieldVisitor& field) override {
    field.Setting("MaxRowsProcess", "max-rows-process", max_rows_, 4096);
    field.Required<SelfStored>("NumComponents", "", members_);
  }

  void Initialize(ConfigLine& config, Initializer& initializer) override {
    for (const char* option :
         {"learning-rate", "learning-rate-factor", "max-change", "l2-regularize"}) {
      Require(!config.Find<float>(option), "a {} takes no {}=", kType, option);
    }
    const auto count = config.Get<int>("num-components");
    while (Size(members_.all()) < count) {
      const std::string option = fmt::format("component{}", members_.all().size() + 1);
      const auto text = config.Get<std::string>(option);
      WithContext(option, [&] {
        ConfigLine member("component " + text);
        RequireCanBeMember(member.Get<std::string>("type"));
        members_.Append(ConfigureComponent(member, initializer));
      });
    }
  }

  void Validate() override {
    const auto& members = members_.all();
    Require(!members.empty(), "num-components must be positive");
    if (std::ranges::none_of(members,
                             [](const auto& member) { return member->update().has_value(); })) {
      Freeze();
    }
  }

  void SetLearningRate(float rate) override {
    if (!update()) return;
    Component::SetLearningRate(rate);
    for (const auto& member : members_.all()) member->SetLearningRate(update()->learning_rate);
  }

  // Without `type=`, which scripts would take for that of the whole.
  [[nodiscard]] std::string Details() const override {
    std::string text;
    for (int i = 0; i < Size(members_.all()); ++i) {
      const std::string member = DescribeComponent(*members_.all()[i]);
      text += fmt::format("{}sub-component{}={{ {} }}", i > 0 ? ", " : "", i + 1,
                          member.substr(member.find('=') + 1));
    }
    return text;
  }

  void PrepareToRun(std::string_view name) override {
    for (const auto& member : members_.all()) member->PrepareToRun(name);
  }

  [[nodiscard]] int InputDim() const override { return members_.all().front()->InputDim(); }
  [[nodiscard]] int OutputDim() const override { return members_.all().back()->OutputDim(); }
  [[nodiscard]] Traits GetTraits() const override { return {}; }

  [[nodiscard]] std::vector<const Component*> Members() const override {
    std::vector<const Component*> members;
    for (const auto& member : members_.all()) members.push_back(member.get());
    return members;
  }

 private:
  int max_rows_ = 0;  // Only stored: the members get all rows at once.
  MemberList members_;
};

template <>
const Makers Family<Composite>::kMakers = MakersOf<Composite>();

}  // namespace jebena
