#pragma once

#include <kerf/case.hpp>
#include <kerf/check.hpp>
#include <kerf/params.hpp>
#include <kerf/range.hpp>
#include <kerf/registry.hpp>

#if KERF_WITH_CUDA
#include <kerf/cuda.hpp>
#endif
