#include "harness/capture/nvtx.hpp"

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <bit>
#include <string>

#include "harness/capture/session.hpp"

namespace kerf::capture {
namespace {

std::string_view text_of(const char* text) { return text != nullptr ? text : ""; }

/// As UTF-8, whatever the program's locale.
std::string text_of(const wchar_t* text) {
  std::string bytes;
  for (; text != nullptr && *text != 0; ++text) {
    const auto code = std::bit_cast<std::uint32_t>(*text);
    const int tail = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    bytes.push_back(static_cast<char>(tail == 0 ? code : (0xff80 >> tail) | (code >> (6 * tail))));
    for (int i = tail - 1; i >= 0; --i) {
      bytes.push_back(static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3f)));
    }
  }
  return bytes;
}

std::string text_of(const nvtxEventAttributes_t* event) {
  if (event == nullptr) return {};
  switch (event->messageType) {
    case NVTX_MESSAGE_TYPE_ASCII:
      return std::string(text_of(event->message.ascii));
    case NVTX_MESSAGE_TYPE_UNICODE:
      return text_of(event->message.unicode);
    case NVTX_MESSAGE_TYPE_REGISTERED: {
      const auto* text = reinterpret_cast<const std::string*>(event->message.registered);
      return text != nullptr ? *text : "";
    }
    default:
      return {};
  }
}

Domain domain_of(nvtxDomainHandle_t handle) { return reinterpret_cast<Domain>(handle); }

/// A handle is the address of its text, which is kept for good.
template <typename Handle>
Handle handle_for(std::string_view text) {
  Session* session = Session::current();
  if (session == nullptr) return nullptr;
  return reinterpret_cast<Handle>(const_cast<std::string*>(&session->keep(text)));
}

template <typename Text>
nvtxDomainHandle_t create_domain(Text name) noexcept {
  return handle_for<nvtxDomainHandle_t>(text_of(name));
}

template <typename Text>
nvtxStringHandle_t register_string(nvtxDomainHandle_t /*domain*/, Text text) noexcept {
  return handle_for<nvtxStringHandle_t>(text_of(text));
}

template <typename Text>
int push_in(nvtxDomainHandle_t domain, Text name) noexcept {
  Session* session = Session::current();
  return session != nullptr ? session->push_range(domain_of(domain), text_of(name))
                            : NVTX_NO_PUSH_POP_TRACKING;
}

int pop_in(nvtxDomainHandle_t domain) noexcept {
  Session* session = Session::current();
  return session != nullptr ? session->pop_range(domain_of(domain)) : NVTX_NO_PUSH_POP_TRACKING;
}

template <typename Text>
nvtxRangeId_t start_in(nvtxDomainHandle_t domain, Text name) noexcept {
  Session* session = Session::current();
  return session != nullptr ? session->start_range(domain_of(domain), text_of(name)) : 0;
}

void end_in(nvtxDomainHandle_t /*domain*/, nvtxRangeId_t id) noexcept {
  if (Session* session = Session::current()) session->end_range(id);
}

template <typename Text>
int push(Text name) noexcept {
  return push_in(nullptr, name);
}
int pop() noexcept { return pop_in(nullptr); }
template <typename Text>
nvtxRangeId_t start(Text name) noexcept {
  return start_in(nullptr, name);
}
void end(nvtxRangeId_t id) noexcept { end_in(nullptr, id); }

}  // namespace

bool install_nvtx_handlers(NvtxTables tables) {
  const auto* modules = static_cast<const NvtxExportTableCallbacks*>(tables(NVTX_ETID_CALLBACKS));
  if (modules == nullptr) return false;
  const auto set = [&](NvtxCallbackModule module, unsigned id, auto* handler) {
    NvtxFunctionTable table = nullptr;
    unsigned size = 0;
    if (modules->GetModuleFunctionTable(module, &table, &size) != 0 && id < size) {
      *table[id] = reinterpret_cast<NvtxFunctionPointer>(handler);
    }
  };
  using Event = const nvtxEventAttributes_t*;
  const auto core = NVTX_CB_MODULE_CORE;
  set(core, NVTX_CBID_CORE_RangePushA, &push<const char*>);
  set(core, NVTX_CBID_CORE_RangePushW, &push<const wchar_t*>);
  set(core, NVTX_CBID_CORE_RangePushEx, &push<Event>);
  set(core, NVTX_CBID_CORE_RangePop, &pop);
  set(core, NVTX_CBID_CORE_RangeStartA, &start<const char*>);
  set(core, NVTX_CBID_CORE_RangeStartW, &start<const wchar_t*>);
  set(core, NVTX_CBID_CORE_RangeStartEx, &start<Event>);
  set(core, NVTX_CBID_CORE_RangeEnd, &end);
  const auto domains = NVTX_CB_MODULE_CORE2;
  set(domains, NVTX_CBID_CORE2_DomainRangePushEx, &push_in<Event>);
  set(domains, NVTX_CBID_CORE2_DomainRangePop, &pop_in);
  set(domains, NVTX_CBID_CORE2_DomainRangeStartEx, &start_in<Event>);
  set(domains, NVTX_CBID_CORE2_DomainRangeEnd, &end_in);
  set(domains, NVTX_CBID_CORE2_DomainCreateA, &create_domain<const char*>);
  set(domains, NVTX_CBID_CORE2_DomainCreateW, &create_domain<const wchar_t*>);
  set(domains, NVTX_CBID_CORE2_DomainRegisterStringA, &register_string<const char*>);
  set(domains, NVTX_CBID_CORE2_DomainRegisterStringW, &register_string<const wchar_t*>);
  return true;
}

}  // namespace kerf::capture
