#include "harness/wire.hpp"

#include <algorithm>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

Value::Value(bool flag) : held(flag)
{
}

Value::Value(float real) : held(real)
{
}

Value::Value(double real) : held(real)
{
}

Value::Value(const char *word) : held(std::string(word))
{
}

Value::Value(std::string word) : held(std::move(word))
{
}

Value::Value(List list) : held(std::move(list))
{
}

Value::Value(Map map) : held(std::move(map))
{
}

namespace
{

struct Packer {
    msgpack_packer packer;

    explicit Packer(std::string &out)
    {
        msgpack_packer_init(&packer, &out, [](void *to, const char *bytes, size_t size) {
            static_cast<std::string *>(to)->append(bytes, size);
            return 0;
        });
    }
    void operator()(bool flag)
    {
        flag ? msgpack_pack_true(&packer) : msgpack_pack_false(&packer);
    }
    void operator()(int64_t integer)
    {
        msgpack_pack_int64(&packer, integer);
    }
    void operator()(float real)
    {
        msgpack_pack_float(&packer, real);
    }
    void operator()(double real)
    {
        msgpack_pack_double(&packer, real);
    }
    void operator()(const std::string &word)
    {
        msgpack_pack_str_with_body(&packer, word.data(), word.size());
    }
    void operator()(std::string_view column)
    {
        msgpack_pack_bin_with_body(&packer, column.data(), column.size());
    }
    void operator()(const List &list)
    {
        msgpack_pack_array(&packer, list.size());
        for (const Value &item : list) std::visit(*this, item.held);
    }
    void operator()(const Map &map)
    {
        msgpack_pack_map(&packer, map.size());
        for (const auto &[key, item] : map) {
            (*this)(key);
            std::visit(*this, item.held);
        }
    }
};

Reply unless_error(const Reply &error, const Reply &result)
{
    if (error.is_nil()) return result;
    fail(std::string(error["code"].bytes()) + ": " + std::string(error["message"].bytes()));
}

} // namespace

void encode(std::string &out, const char *method, const std::string &world, const Value &args)
{
    Packer pack(out);
    msgpack_pack_array(&pack.packer, 4);
    pack(int64_t(0));
    pack(int64_t(1)); // replies come in order, so one msgid does for all
    pack(std::string(method));
    msgpack_pack_array(&pack.packer, world.empty() ? 1 : 2);
    if (!world.empty()) pack(world);
    std::visit(pack, args.held);
}

bool Reply::is_nil() const
{
    return object->type == MSGPACK_OBJECT_NIL;
}

const msgpack_object *Reply::find(std::string_view key) const
{
    require(object->type == MSGPACK_OBJECT_MAP, "a reply has no map where one belongs");
    for (uint32_t i = 0; i < object->via.map.size; i++)
        if (Reply(object->via.map.ptr[i].key).bytes() == key) return &object->via.map.ptr[i].val;
    return nullptr;
}

bool Reply::has(std::string_view key) const
{
    return find(key) != nullptr;
}

Reply Reply::operator[](std::string_view key) const
{
    const msgpack_object *found = find(key);
    if (!found) fail("a reply lacks " + std::string(key));
    return Reply(*found);
}

size_t Reply::size() const
{
    require(object->type == MSGPACK_OBJECT_ARRAY, "a reply has no array where one belongs");
    return object->via.array.size;
}

Reply Reply::at(size_t index) const
{
    require(index < size(), "an array in a reply is too short");
    return Reply(object->via.array.ptr[index]);
}

Reply Reply::op(size_t index) const
{
    return unless_error(at(index).at(0), at(index).at(1));
}

double Reply::number() const
{
    switch (object->type) {
    case MSGPACK_OBJECT_POSITIVE_INTEGER: return double(object->via.u64);
    case MSGPACK_OBJECT_NEGATIVE_INTEGER: return double(object->via.i64);
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64: return object->via.f64;
    default: fail("a reply has no number where one belongs");
    }
}

std::string_view Reply::bytes() const
{
    if (object->type == MSGPACK_OBJECT_STR) return {object->via.str.ptr, object->via.str.size};
    require(object->type == MSGPACK_OBJECT_BIN, "a reply has no bytes where some belong");
    return {object->via.bin.ptr, object->via.bin.size};
}

sockaddr_in loopback(int port)
{
    sockaddr_in address{};
    address.sin_family = AF_INET;
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    address.sin_port = htons(uint16_t(port));
    return address;
}

int dial(int port)
{
    sockaddr_in address = loopback(port);
    int on = 1, made = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    timeval patience{60, 0};
    setsockopt(made, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    setsockopt(made, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    setsockopt(made, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    if (connect(made, reinterpret_cast<sockaddr *>(&address), sizeof address) == 0) return made;
    close(made);
    return -1;
}

Connection::Connection(int port) : socket(dial(port)), input(4096)
{
    require(socket >= 0, "cannot connect to the server");
    zone = msgpack_zone_new(2048);
}

Connection::~Connection()
{
    msgpack_zone_free(zone);
    close(socket);
}

void Connection::send(const std::string &requests) const
{
    for (size_t sent = 0; sent < requests.size();) {
        ssize_t count = write(socket, requests.data() + sent, requests.size() - sent);
        require(count > 0, "the server takes no more");
        sent += size_t(count);
    }
}

void Connection::read_more()
{
    memmove(input.data(), input.data() + taken, filled - taken);
    filled -= taken;
    taken = 0;
    if (filled == input.size()) input.resize(2 * input.size());
    ssize_t count = read(socket, input.data() + filled, input.size() - filled);
    require(count > 0, "the server closed the connection, or stopped answering");
    filled += size_t(count);
}

Reply Connection::receive()
{
    for (;; read_more()) {
        size_t end = taken;
        msgpack_zone_clear(zone);
        msgpack_unpack_return state = msgpack_unpack(input.data(), filled, &end, zone, &message);
        if (state == MSGPACK_UNPACK_CONTINUE) continue;
        require(state > 0, "a reply is not MessagePack");
        taken = end;
        Reply whole(message);
        if (whole.size() == 3) return unless_error(whole.at(2).at(0), whole);
        return unless_error(whole.at(2), whole.at(3));
    }
}

std::string_view Connection::read_through(std::string_view ending)
{
    for (;; read_more()) {
        std::string_view bytes(input.data() + taken, filled - taken);
        if (bytes.size() < ending.size() || bytes.substr(bytes.size() - ending.size()) != ending)
            continue;
        taken = filled;
        return bytes;
    }
}

Reply Connection::call(const char *method, const std::string &world, const Value &args)
{
    output.clear();
    encode(output, method, world, args);
    send(output);
    return receive();
}

Reply Connection::batch(const std::string &world, List ops)
{
    Map args;
    args.emplace_back("ops", std::move(ops));
    return call("batch", world, std::move(args));
}
