#include "harness/capture/collector.hpp"

#include <algorithm>

namespace kerf::capture {

void Collector::start() {
  const Cupti& api = cupti();
  api.check(api.cuptiSubscribe(&subscriber_, dispatch, this), "attach to CUDA");
  const auto watch = [&](CUpti_CallbackDomain domain, CUpti_CallbackId id) {
    api.check(api.cuptiEnableCallback(1, subscriber_, domain, id), "attach to CUDA");
  };
  watch(CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR);
  watch(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CU_INIT_FINISHED);
  watch(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_CREATED);
  watch(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_LOADED);
  watch(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING);
  watch_calls({"cuProfilerSt", "cuCtxDestroy", "cuDevicePrimaryCtxReset"});
  on_start();
}

void Collector::watch_calls(std::initializer_list<std::string_view> prefixes) {
  const Cupti& api = cupti();
  api.each_api(CUPTI_CB_DOMAIN_DRIVER_API, [&](CUpti_CallbackId id, std::string_view name) {
    if (std::ranges::any_of(prefixes, [&](auto prefix) { return name.starts_with(prefix); })) {
      api.check(api.cuptiEnableCallback(1, subscriber_, CUPTI_CB_DOMAIN_DRIVER_API, id),
                "attach to CUDA");
    }
  });
}

int Collector::device_of(CUcontext context) {
  std::uint32_t device = 0;
  cupti().check(cupti().cuptiGetDeviceId(context, &device), "describe the GPU");
  return static_cast<int>(device);
}

void Collector::dispatch(void* self, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                         const void* data) noexcept {
  auto& collector = *static_cast<Collector*>(self);
  collector.sink_.guard([&] {
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API) {
      collector.on_driver_call(*static_cast<const CUpti_CallbackData*>(data));
    } else if (domain == CUPTI_CB_DOMAIN_STATE) {
      collector.on_fatal_error(*static_cast<const CUpti_StateData*>(data));
    } else if (id == CUPTI_CBID_RESOURCE_CU_INIT_FINISHED) {
      collector.on_driver_ready();
    } else {
      collector.on_resource(id, *static_cast<const CUpti_ResourceData*>(data));
    }
  });
}

void Collector::on_resource(CUpti_CallbackId id, const CUpti_ResourceData& resource) {
  if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED) {
    const auto& module = *static_cast<const CUpti_ModuleResourceData*>(resource.resourceDescriptor);
    if (module.pCubin == nullptr) return;
    for (const auto& kernel : kernels_in({module.pCubin, module.cubinSize})) {
      catalog_.add_kernel(kernel);
    }
  } else if (id == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING) {
    on_module_unloading();
  } else if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) {
    const DeviceFacts facts = describe_device(device_of(resource.context));
    if (!catalog_.add_device(facts.device.index, facts.limits)) return;
    sink_.add(facts.device);
    trace_file::Software software = describe_software();
    software.cupti = cupti().version();
    sink_.add(software);
  }
}

void Collector::on_driver_call(const CUpti_CallbackData& call) {
  const std::string_view name = call.functionName;
  if (name.starts_with("cuProfilerSt")) {
    if (call.callbackSite != CUPTI_API_EXIT) return;
    window_.set_profiler(name == "cuProfilerStart");
    follow_window();
  } else if (name.starts_with("cuCtxDestroy") || name.starts_with("cuDevicePrimaryCtxReset")) {
    if (call.callbackSite == CUPTI_API_ENTER) on_context_ending();
  } else {
    on_call(call);
  }
}

void Collector::on_fatal_error(const CUpti_StateData& state) {
  broken_ = true;
  cupti().check(state.notification.result, "go on, because CUPTI shut down");
}

}  // namespace kerf::capture
