// This Node.js service encodes and decodes JSON.
const server = require("http").createServer((request, reply) => {
    const items = Array.from({ length: Number(request.url.split("items=")[1]) }, (_, id) => ({
        id,
        name: `item ${id}`,
        price: id / 8,
        tags: ["new", "sale"],
    }));
    reply.end(`${JSON.parse(JSON.stringify(items)).length}\n`);
});
server.keepAliveTimeout = 0;
server.listen(8000);
