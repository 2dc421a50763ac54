// k6 runs this for each request.
import http from "k6/http";

export default function () {
    http.get(__ENV.URL);
}
