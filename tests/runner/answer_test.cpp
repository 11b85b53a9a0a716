#include "harness/runner/answer.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "harness/runner/number_text.hpp"
#include "reports/error.hpp"
#include "tests/support/paths.hpp"

namespace kerf {
namespace {

using Values = std::vector<double>;

template <class T>
std::string bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

std::string npy(const std::string& type, const std::string& shape, const std::string& data) {
  const auto header =
      "{'descr': '" + type + "', 'fortran_order': False, 'shape': " + shape + ", }\n";
  return std::string("\x93NUMPY\x01\0", 8) + static_cast<char>(header.size()) + '\0' + header +
         data;
}

Answer read(const std::string& bytes, std::optional<RawType> raw_type = {}) {
  return read_answer(test::Scratch().file("out", bytes), raw_type);
}

std::string refusal(const std::string& bytes, std::optional<RawType> raw_type = {}) {
  try {
    read(bytes, raw_type);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(NumberText, EachWayOfWritingTheSameNumbersGivesThem) {
  for (const char* text : {
           "1.5 -2 0.003\n",
           "  1.5D+00 -2.0d0\n  3.0D-03",
           "\uFEFFx,y,z\r\n1.5,-2,3e-3\r\n",
           "1.5\r-2\r.003\r",
           "# 3 values\n128 x 128 cells\n+1.5\t-2.\t0.3-002\nelapsed 12 s\n",
           "x;y;z\n1,5;-2;0,003\n",
           "\"1.5\",\"-2\",\"0.003\"\n\n",
           "*****\n(1.5,-2)\nstep 2\n0.003 ! last\n",
           "[[ 1.5 -2. ]\n [ 0.003]]",
           "1.5-2.000 0.003",
           "1.5,-2,0.003;",
           "[1.5,-2;0.003]",
           "1.5,-2,,\n0.003,,,",
       }) {
    EXPECT_EQ(parse_numbers(text).values, (Values{1.5, -2, 0.003})) << text;
  }
}

TEST(NumberText, ReadsFortranRepeatsAndValuesThatAreNotFinite) {
  EXPECT_EQ(parse_numbers("2*0.5, 7").values, (Values{0.5, 0.5, 7}));
  const auto values = parse_numbers("NaN -Infinity +Inf 1e999 1e-999").values;
  ASSERT_EQ(values.size(), 5U);
  EXPECT_TRUE(std::isnan(values[0]));
  EXPECT_EQ(Values(values.begin() + 1, values.end()), (Values{-INFINITY, INFINITY, INFINITY, 0}));
}

TEST(NumberText, WhatIsInDoubtIsRefusedWithItsLine) {
  EXPECT_EQ(refusal("1 2\n3 oops\n"), "out: line 2: \"oops\" is not a number");
  EXPECT_NE(refusal("1.0 2.0\n****** 4.0\n")
                .find("line 2: \"******\" is not a number: a value overflowed"),
            std::string::npos);
  EXPECT_NE(refusal("1,5 2,5\n").find("decimal commas"), std::string::npos);
  EXPECT_NE(refusal("1,5\n2,25\n").find("decimal commas"), std::string::npos);
  EXPECT_NE(refusal("1.0 *****\n").find("overflowed"), std::string::npos);
  EXPECT_EQ(refusal("only words\n"), "out: no line holds numbers alone");
}

TEST(AnswerFile, TextKeepsItsShapeAndItsEmptyFields) {
  const auto answer = read("a,b,c\n1.0,,3.0\n,5.0,6.0\n");
  EXPECT_EQ(answer.shape, "(2, 3)");
  EXPECT_TRUE(std::isnan(answer.values[1]) && std::isnan(answer.values[3]));
  EXPECT_EQ(answer.values[4], 5);
  EXPECT_FALSE(read("1\n2\n").shape);
}

TEST(AnswerFile, ReadsRawFloatsAndNpy) {
  EXPECT_EQ(read(bytes_of<float>({1, -2}), RawType::float32).values, (Values{1, -2}));
  EXPECT_EQ(read(npy("<f8", "(2, 1)", bytes_of<double>({1, -2}))).values, (Values{1, -2}));
  EXPECT_EQ(read(npy("<c8", "(1,)", bytes_of<float>({1, -2}))).values, (Values{1, -2}));
  EXPECT_EQ(read(npy("<f4", "()", bytes_of<float>({3}))).values, (Values{3}));
  EXPECT_EQ(read(npy("<f2", "(3,)", bytes_of<std::uint16_t>({0x3C00, 0xC000, 1}))).values,
            (Values{1, -2, 0x1p-24}));
}

TEST(AnswerFile, RefusesWhatItWouldMisread) {
  EXPECT_NE(refusal(npy("<f4", "(3,)", bytes_of<float>({1, 2}))).find("needs 3 values"),
            std::string::npos);
  EXPECT_NE(refusal(npy("<i4", "(1,)", "abcd")).find("not of little-endian floats"),
            std::string::npos);
  EXPECT_NE(refusal("\x93NUMPY\x01").find("cut or damaged"), std::string::npos);
  EXPECT_NE(refusal(bytes_of<float>({1}), RawType::float64).find("no whole number"),
            std::string::npos);
  EXPECT_NE(refusal(bytes_of<float>({1})).find("unknown size"), std::string::npos);
  EXPECT_NE(refusal("\x89HDF\r\n\x1a\n", RawType::float32).find("HDF5"), std::string::npos);
}

TEST(CompareAnswers, GivesThreeNormsAndCountsWhatIsNotFinite) {
  const auto accuracy = compare_answers({{3, 4.5, NAN, 0}, 4}, {{3, 4, 1, 0}, 4}, "twin");
  EXPECT_DOUBLE_EQ(*accuracy.relative_l2, 0.1);
  EXPECT_EQ(accuracy.max_abs, 0.5);
  EXPECT_EQ(accuracy.median_abs, 0);
  EXPECT_EQ(accuracy.not_finite, 1);
}

TEST(CompareAnswers, ShapesThatDifferGiveNoError) {
  const auto accuracy = compare_answers({{1, 2}, 2, "(2, 1)"}, {{1, 2}, 2, "(1, 2)"}, "twin");
  EXPECT_FALSE(accuracy.relative_l2 || accuracy.max_abs);
  EXPECT_EQ(accuracy.note, "the shapes differ: (2, 1) here, (1, 2) in fp64");
}

}  // namespace
}  // namespace kerf
