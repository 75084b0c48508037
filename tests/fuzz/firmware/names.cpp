/* Names that are hard to look up: overloads, operators, templates, lambdas and inlined calls. */
volatile int sink;

namespace io
{
struct Port {
    __attribute__((noinline)) void put(int value)
    {
        sink = value;
    }
    __attribute__((noinline)) void put(const char *text)
    {
        sink = *text;
    }
    __attribute__((noinline)) Port &operator<<(char letter)
    {
        put(letter);
        return *this;
    }
};
} // namespace io

template <typename Action> __attribute__((noinline)) void twice(Action action)
{
    action();
    action();
}

int main()
{
    io::Port port;
    twice([&] { port.put("text"); });
    twice([&] { port << 'a'; });
}
