// A program with NVTX ranges and no GPU work. It ends in the way that its argument names.

#include <nvtx3/nvToolsExt.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <string>
#include <thread>

namespace {

void mark_every_way() {
  nvtxDomainHandle_t domain = nvtxDomainCreateA("solver");
  nvtxEventAttributes_t event{};
  event.version = NVTX_VERSION;
  event.size = sizeof event;
  event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
  event.message.registered = nvtxDomainRegisterStringA(domain, "registered");
  nvtxRangePushA("outer");
  nvtxDomainRangePushEx(domain, &event);
  nvtxRangePushW(L"größe €😀");
  nvtxDomainRangePop(domain);
  nvtxRangePop();
  const nvtxRangeId_t id = nvtxRangeStartA("across threads");
  std::thread([id] { nvtxRangeEnd(id); }).join();
  nvtxRangePop();
}

}  // namespace

int main(int argc, char** argv) {
  const std::string ending = argc > 1 ? argv[1] : "return";
  mark_every_way();
  nvtxRangePushA("unfinished");
  if (ending == "fork") {
    if (fork() == 0) {
      mark_every_way();
      std::exit(0);
    }
    wait(nullptr);
  } else if (ending == "many") {
    for (int i = 0; i < 100'000; ++i) nvtxRangeEnd(nvtxRangeStartA(std::to_string(i).c_str()));
  } else if (ending == "pthread_exit") {
    pthread_exit(nullptr);
  } else if (ending == "no_descriptors") {
    rlimit before{};
    getrlimit(RLIMIT_NOFILE, &before);
    const rlimit none = {0, before.rlim_max};
    setrlimit(RLIMIT_NOFILE, &none);
    nvtxRangePop();
    setrlimit(RLIMIT_NOFILE, &before);
  } else if (ending == "kill") {
    std::raise(SIGKILL);
  } else if (ending == "_exit") {
    _exit(0);
  }
}
