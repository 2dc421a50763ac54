// This is the Node.js server of the request tests. Usage: node server.js PORT [TLS_VERSION]
const fs = require("fs");
const [port, version] = process.argv.slice(2);

function handle(request, reply) {
    request.resume().on("end", () => {
        const rounds = Number(request.url.split("rounds=")[1] ?? 0);
        let value = 1;
        for (let round = 0; round < rounds; round++) value = (value * 31 + round) & 0xffff;
        reply.end(`${value}\n`);
    });
}

function createTlsServer() {
    const options = {
        key: fs.readFileSync("/tmp/key.pem"),
        cert: fs.readFileSync("/tmp/certificate.pem"),
        minVersion: `TLSv${version}`,
        maxVersion: `TLSv${version}`,
    };
    return require("https").createServer(options, handle);
}

(version ? createTlsServer() : require("http").createServer(handle)).listen(Number(port));
