// Named models. Every download is from a server that the test runs on the loopback interface.
#include "demo/clips.h"
#include "demo/support.h"
#include "models/models.h"

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <thread>

using namespace test;
namespace models = fn::models;

namespace {

/// Answers each request with the next of its replies, and with 404 once they are used up.
class LocalServer {
public:
    explicit LocalServer(std::vector<std::string> replies) : m_replies(std::move(replies)) {
        sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
        socklen_t size = sizeof address;
        REQUIRE(bind(m_listener, reinterpret_cast<sockaddr*>(&address), size) == 0);
        REQUIRE(listen(m_listener, 4) == 0);
        getsockname(m_listener, reinterpret_cast<sockaddr*>(&address), &size);
        url = "http://127.0.0.1:" + std::to_string(ntohs(address.sin_port));
        m_thread = std::thread([this] { serve(); });
    }

    ~LocalServer() {
        shutdown(m_listener, SHUT_RDWR);
        m_thread.join();
        close(m_listener);
    }

    std::string url;
    std::atomic<std::size_t> requests = 0;

private:
    void serve() {
        for (int client = 0; (client = accept(m_listener, nullptr, nullptr)) >= 0; close(client)) {
            std::string request;
            for (char c = 0; !request.ends_with("\r\n\r\n") && recv(client, &c, 1, 0) == 1;) request += c;
            const std::size_t number = requests++;
            const std::string reply = number < m_replies.size() ? m_replies[number] : "HTTP/1.0 404 Not Found\r\n\r\n";
            send(client, reply.data(), reply.size(), MSG_NOSIGNAL);
        }
    }

    std::vector<std::string> m_replies;
    int m_listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    std::thread m_thread;
};

class ScopedVariable {
public:
    ScopedVariable(const char* name, const std::string& value) : m_name(name) {
        if (const char* before = std::getenv(name)) m_before = before;
        setenv(name, value.c_str(), 1);
    }
    ~ScopedVariable() { m_before ? setenv(m_name, m_before->c_str(), 1) : unsetenv(m_name); }

private:
    const char* m_name;
    std::optional<std::string> m_before;
};

std::string reply_with(const std::string& body) {
    return "HTTP/1.0 200 OK\r\nContent-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body;
}

/// A million times "a" is the long example of the SHA-256 standard.
const std::string k_weights(1'000'000, 'a');

struct EmptyCache {
    TempDir folder;
    ScopedVariable cache{"XDG_CACHE_HOME", folder.path};
    ScopedVariable mirror{"FNGFX_MODEL_MIRROR", ""};
    ScopedVariable proxy{"no_proxy", "127.0.0.1"};
    std::string path = folder / "fngfx/models/tiny.onnx";

    static models::NamedModel model_on(const LocalServer& server) {
        return {.name = "tiny",
                .url = server.url + "/tiny.onnx",
                .sha256 = "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0",
                .bytes = 1'000'000};
    }
};

} // namespace

TEST_CASE("the list gives each model's source, licence, hash and labels") {
    REQUIRE(models::model_list().size() == 9);
    for (const models::NamedModel& model : models::model_list()) {
        CHECK(model.url.starts_with("https://"));
        CHECK(model.sha256.size() == 64);
        CHECK_FALSE(model.licence.empty());
        const models::ModelFile file{.labels = model.labels};
        if (model.use != models::Use::detector)
            CHECK(model.labels.empty());
        else if (model.labels.size() == 80)
            CHECK(file.label(0) + file.label(15) + file.label(41) + file.label(60) == "personcatcupdining table");
        else
            CHECK(file.label(0) + file.label(1) + file.label(-1) == "faceclass 1");
    }
}

TEST_CASE_FIXTURE(EmptyCache, "a model is downloaded once, through a redirect and with progress") {
    const LocalServer server(
        {"HTTP/1.0 302 Found\r\nLocation: /moved\r\n\r\n", reply_with(k_weights), reply_with(k_weights)});
    std::int64_t reported = 0;
    const auto progress = [&](std::int64_t done, std::int64_t total) {
        CHECK((done >= reported && total == 1'000'000));
        reported = done;
        return true;
    };
    CHECK(models::model_fetch(model_on(server), progress) == path);
    CHECK(reported == 1'000'000);
    CHECK((file_bytes(path) == k_weights));
    CHECK(models::model_fetch(model_on(server)) == path);
    CHECK(server.requests == 2);

    write_file(folder / "fngfx/models/tiny.onnx", "b" + k_weights.substr(1)); // spoiled in the cache
    CHECK(models::model_fetch(model_on(server)) == path);
    CHECK((file_bytes(path) == k_weights));
}

TEST_CASE_FIXTURE(EmptyCache, "a failed download leaves nothing, and says what to fetch and where to put it") {
    const LocalServer server({reply_with("b" + k_weights.substr(1)), reply_with(k_weights + "a"),
                              reply_with(k_weights).substr(0, 5000), ""});
    for (const char* cause : {"SHA-256", "more than 1000000 bytes", "995044 bytes", "Empty reply", "404"}) {
        const std::string message = thrown_by([&] { models::model_fetch(model_on(server)); });
        CHECK_CONTAINS(message, cause);
        CHECK_CONTAINS(message, "Fetch " + server.url + "/tiny.onnx\nand save it as " + path);
    }
    CHECK_CONTAINS(thrown_by([&] { models::model_fetch(model_on(server), [](auto, auto) { return false; }); }),
                   "cancelled");
    CHECK(std::filesystem::is_empty(folder.path));
}

TEST_CASE_FIXTURE(EmptyCache, "a model that is neither a file nor a name is refused with the names") {
    CHECK_CONTAINS(thrown_by([] { models::model_resolve("yolo"); }),
                   "yolo: no such file, and not the name of a model (yunet,");
    CHECK(models::model_resolve(write_file(folder / "own.onnx", "weights")).labels.empty());
}

TEST_CASE_FIXTURE(EmptyCache, "the command downloads from a mirror and checks what it gets") {
    const LocalServer server({reply_with("not the model")});
    const auto run = fngfx({"models", "--fetch", "yunet"},
                           {.environment = {"XDG_CACHE_HOME=" + folder.path, "FNGFX_MODEL_MIRROR=" + server.url}});
    CHECK(run.status == 1);
    CHECK(server.requests == 1);
    CHECK_CONTAINS(run.err, "SHA-256");
    CHECK_CONTAINS(run.err, "save it as " + folder / "fngfx/models/yunet.onnx");
    CHECK(csv_rows(fngfx({"models"}).out).size() == 1 + models::model_list().size());
}
