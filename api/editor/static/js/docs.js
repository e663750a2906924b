// The page at /docs.

import { authorization } from "./service/key.js";

SwaggerUIBundle({
  url: "/openapi.json",
  dom_id: "#reference",
  deepLinking: true,
  validatorUrl: null,
  /** @param {{headers: object}} request */
  requestInterceptor: (request) => ({ ...request, headers: { ...authorization(), ...request.headers } }),
});
