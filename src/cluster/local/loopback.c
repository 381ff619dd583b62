/* Preloaded into Storm, which has no option for the address to listen on. See loopback.py. */

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

int bind(int descriptor, const struct sockaddr *address, socklen_t length) {
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    if (length >= sizeof v4 && address->sa_family == AF_INET) {
        v4 = *(const struct sockaddr_in *)address;
        if (v4.sin_addr.s_addr == htonl(INADDR_ANY)) v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        return syscall(SYS_bind, descriptor, &v4, sizeof v4);
    }
    if (length >= sizeof v6 && address->sa_family == AF_INET6) {
        v6 = *(const struct sockaddr_in6 *)address;
        if (IN6_IS_ADDR_UNSPECIFIED(&v6.sin6_addr)) v6.sin6_addr = in6addr_loopback;
        return syscall(SYS_bind, descriptor, &v6, sizeof v6);
    }
    /* Not by way of dlsym, which would tie a wheel to a recent glibc. */
    return syscall(SYS_bind, descriptor, address, length);
}
