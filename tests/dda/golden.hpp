#pragma once

#include <kerf/params.hpp>
#include <ostream>
#include <vector>

// Computed with ADDA 1.5.0-alpha3 (github.com/adda-team/adda, commit acbebb0b0474; M. A. Yurkin and
// A. G. Hoekstra, JQSRT 112, 2234-2247, 2011), in double precision, printing 16 digits. The
// efficiencies come from `-iter qmr -eps 10` and are good to about 1e-9. The iterations and
// residuals come from `-iter bicg -init_field zero -eps 5`.

namespace kerf::dda::test {

using Settings = std::map<std::string, ParamValue>;

struct Golden {
  std::string name;
  Settings settings;
  double dipoles;
  double q_ext;
  double q_abs;
  int iterations;
  double third_residual;
};

inline std::ostream& operator<<(std::ostream& out, const Golden& golden) {
  return out << golden.name;
}

// clang-format off
inline const std::vector<Golden> golden_cases = {
  {"sphere8_ldr_real_y",
   {{"shape", "sphere"}, {"grid", 8}, {"size", 3.0}, {"m_re", 1.5}},
   280, 0.749759620842407, 0.0, 10, 0.071226945488},
  {"sphere15_ldr_abs_oblique_y",
   {{"shape", "sphere"}, {"grid", 15}, {"size", 4.0}, {"m_re", 1.7}, {"m_im", 0.3},
    {"direction_x", 1.0}, {"direction_y", 2.0}, {"direction_z", 3.0}},
   1791, 2.832451806461019, 1.339016495011398, 18, 0.19036150722},
  {"sphere15_ldr_abs_oblique_x",
   {{"shape", "sphere"}, {"grid", 15}, {"size", 4.0}, {"m_re", 1.7}, {"m_im", 0.3},
    {"direction_x", 1.0}, {"direction_y", 2.0}, {"direction_z", 3.0}, {"polarization", "x"}},
   1791, 2.817495579764199, 1.340887863149283, 17, 0.18593417897},
  {"sphere16_ldr_abs_y",
   {{"shape", "sphere"}, {"grid", 16}, {"size", 6.0}, {"m_re", 1.33}, {"m_im", 0.01}},
   2176, 1.770294742908777, 0.1157171336736623, 13, 0.14919171648},
  {"box16_cm_real_y",
   {{"shape", "box"}, {"grid", 16}, {"size", 4.0}, {"m_re", 1.5}, {"polarizability", "cm"}},
   4096, 2.413126355502667, -0.00436742225796716, 14, 0.16831606838},
  {"box24_ldr_abs_y",
   {{"shape", "box"}, {"grid", 24}, {"size", 6.0}, {"m_re", 1.6}, {"m_im", 0.2}},
   13824, 3.37574360594915, 1.426923177346878, 26, 0.37446743288},
  {"box20x30x10_cm_abs_oblique_y",
   {{"shape", "box"}, {"grid", 20}, {"size", 5.0}, {"m_re", 1.4}, {"m_im", 0.05},
    {"polarizability", "cm"}, {"aspect_y", 1.5}, {"aspect_z", 0.5}, {"direction_x", 1.0},
    {"direction_y", 2.0}, {"direction_z", 3.0}},
   6000, 1.607199126621689, 0.3946678610619446, 18, 0.11888824962},
  {"box20x30x10_cm_abs_oblique_x",
   {{"shape", "box"}, {"grid", 20}, {"size", 5.0}, {"m_re", 1.4}, {"m_im", 0.05},
    {"polarizability", "cm"}, {"aspect_y", 1.5}, {"aspect_z", 0.5}, {"direction_x", 1.0},
    {"direction_y", 2.0}, {"direction_z", 3.0}, {"polarization", "x"}},
   6000, 1.615475486286799, 0.3870258209384063, 18, 0.11484964559},
  {"sphere32_ldr_real_y",
   {{"shape", "sphere"}, {"grid", 32}, {"size", 10.0}, {"m_re", 1.5}},
   17256, 3.934222449049483, 0.0, 44, 0.41642676772},
  {"box32_ldr_real_y",
   {{"shape", "box"}, {"grid", 32}, {"size", 8.0}, {"m_re", 1.2}},
   32768, 1.596417649768014, 1.928471001104025e-19, 13, 0.081745208343},
  {"box48x32x64_ldr_abs_y",
   {{"shape", "box"}, {"grid", 48}, {"size", 9.0}, {"m_re", 1.3}, {"m_im", 0.02},
    {"aspect_y", 0.6666666666666666}, {"aspect_z", 1.3333333333333333}},
   98304, 3.478111758411788, 0.4289163625882983, 23, 0.28544375166},
  {"box48x32x64_ldr_abs_x",
   {{"shape", "box"}, {"grid", 48}, {"size", 9.0}, {"m_re", 1.3}, {"m_im", 0.02},
    {"aspect_y", 0.6666666666666666}, {"aspect_z", 1.3333333333333333}, {"polarization", "x"}},
   98304, 3.441584603684266, 0.4278098877102722, 21, 0.2829954596},
  {"sphere64_ldr_abs_y",
   {{"shape", "sphere"}, {"grid", 64}, {"size", 16.0}, {"m_re", 1.31}, {"m_im", 0.01}},
   137376, 3.401213343002459, 0.3003772537481235, 44, 0.38058053003},
  {"sphere128_benchmark_y",
   {{"shape", "sphere"}, {"grid", 128}, {"size", 8.0}, {"m_re", 1.2}},
   1099136, 1.182903763159037, 2.450234494046029e-21, 12, 0.77943860358},
};
// clang-format on

}  // namespace kerf::dda::test
