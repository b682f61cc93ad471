#include "hmm/phone-questions.h"

#include <algorithm>

#include "base/integers.h"

namespace jebena {
namespace {

struct Point {
  Question phones;
  DoubleVector mean;
};

double SquaredDistance(const DoubleVector& a, const DoubleVector& b) {
  double sum = 0;
  for (size_t i = 0; i < a.size(); ++i) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return sum;
}

DoubleVector Centroid(std::span<const Point> points) {
  DoubleVector centroid(points.front().mean.size());
  for (const Point& point : points) {
    for (size_t i = 0; i < centroid.size(); ++i) centroid[i] += point.mean[i] / Size(points);
  }
  return centroid;
}

DoubleVector FarthestFrom(const DoubleVector& origin, std::span<const Point> points) {
  return std::ranges::max_element(
             points, {}, [&](const Point& point) { return SquaredDistance(point.mean, origin); })
      ->mean;
}

// K-means with k = 2. Moves one cluster to the front, and returns its size. Neither is empty.
size_t Bisect(std::span<Point> points) {
  constexpr int kIterations = 10;
  DoubleVector first = FarthestFrom(Centroid(points), points);
  DoubleVector second = FarthestFrom(first, points);
  size_t size = 0;
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    size = std::stable_partition(points.begin(), points.end(),
                                 [&](const Point& point) {
                                   return SquaredDistance(point.mean, first) <
                                          SquaredDistance(point.mean, second);
                                 }) -
           points.begin();
    if (size == 0 || size == points.size()) return points.size() / 2;  // All sound the same.
    first = Centroid(points.first(size));
    second = Centroid(points.subspan(size));
  }
  return size;
}

void AddQuestions(std::span<Point> points, std::vector<Question>& questions) {
  if (points.size() < 2) return;
  const size_t size = Bisect(points);
  for (const std::span<Point> group : {points.first(size), points.subspan(size)}) {
    Question& question = questions.emplace_back();
    for (const Point& point : group)
      question.insert(question.end(), point.phones.begin(), point.phones.end());
    std::ranges::sort(question);
    AddQuestions(group, questions);
  }
}

}  // namespace

std::vector<Question> ClusterPhones(const TreeStats& stats) {
  std::map<int, GaussianStats> by_phone;
  for (const auto& [context, gaussian] : stats.gaussians) {
    by_phone[context.window[stats.central_position]] += gaussian;
  }
  std::vector<Point> points;
  points.reserve(by_phone.size());
  for (const auto& [phone, gaussian] : by_phone) {
    points.push_back({phone == 1 ? Question{0, 1} : Question{phone}, gaussian.Mean()});
  }
  std::vector<Question> questions;
  AddQuestions(points, questions);
  return questions;
}

}  // namespace jebena
