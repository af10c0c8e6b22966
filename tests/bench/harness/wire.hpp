// Requests written as literals, and replies read by key:
//
//     Reply hit = connection.call("raycast", "arena", Map{{"origin", List{0, 0}}, {"to", to}});
//     double t = hit["t"].number();
#ifndef CAROM_BENCH_WIRE_HPP
#define CAROM_BENCH_WIRE_HPP

#include "harness/bench.hpp"

#include <cstring>
#include <memory>
#include <msgpack.h>
#include <netinet/in.h>
#include <string_view>
#include <type_traits>
#include <variant>

struct Value;
using List = std::vector<Value>;
using Map = std::vector<std::pair<std::string, Value>>;

struct Value {
    std::variant<bool, int64_t, float, double, std::string, std::string_view, List, Map> held;

    Value(bool flag);
    Value(float real);
    Value(double real);
    Value(const char *word);
    Value(std::string word);
    Value(List list);
    Value(Map map);
    template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
    Value(Integer integer) : held(int64_t(integer))
    {
    }
    // A column. The items are not copied, so they must outlive the value.
    template <class Item, std::enable_if_t<std::is_trivially_copyable_v<Item>, int> = 0>
    Value(const std::vector<Item> &items)
        : held(std::string_view(reinterpret_cast<const char *>(items.data()),
                                items.size() * sizeof(Item)))
    {
    }
};

// A part of the last reply on a connection, good until the next. A wrong guess at its type fails.
class Reply
{
  public:
    explicit Reply(const msgpack_object &object) : object(&object)
    {
    }
    bool is_nil() const;
    bool has(std::string_view key) const;
    size_t size() const;
    Reply operator[](std::string_view key) const;
    Reply at(size_t index) const;
    Reply op(size_t index) const; // the result of a batch's op, which must have worked
    double number() const;
    std::string_view bytes() const;

    template <class Item> void read(std::vector<Item> &column) const
    {
        std::string_view raw = bytes();
        column.resize(raw.size() / sizeof(Item));
        if (!column.empty()) memcpy(column.data(), raw.data(), column.size() * sizeof(Item));
    }
    template <class Item> std::vector<Item> column() const
    {
        std::vector<Item> items;
        read(items);
        return items;
    }

  private:
    const msgpack_object *object;
    const msgpack_object *find(std::string_view key) const;
};

// Appends a request to `out`. A server method has no `world`.
void encode(std::string &out, const char *method, const std::string &world, const Value &args);

// An error reply fails the scenario.
class Connection
{
  public:
    explicit Connection(int port);
    Connection(const Connection &) = delete;
    ~Connection();

    Reply call(const char *method, const std::string &world = "", const Value &args = Map{});
    Reply batch(const std::string &world, List ops);

    // For pipelining: requests from `encode`, then one `receive` for each.
    void send(const std::string &requests) const;
    Reply receive();

    // For any protocol: the bytes up to an ending that comes last, good until the next read.
    std::string_view read_through(std::string_view ending);

  private:
    int socket;
    std::string output;
    std::vector<char> input;
    size_t taken = 0, filled = 0;
    msgpack_zone *zone;
    msgpack_object message{};
    void read_more();
};

sockaddr_in loopback(int port);
int dial(int port); // a connected socket, or -1

#endif
