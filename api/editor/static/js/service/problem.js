/** A failure that has words for the user: the service's problem document, or one of the editor's own. */
export class Problem extends Error {
  /**
   * @param {string} message
   * @param {Fields} [document]
   */
  constructor(message, document = {}) {
    super(message);
    this.document = document;
  }

  /** @param {Response} response */
  static async from(response) {
    // A proxy in front of the service may answer with a page.
    const document = await response.json().catch(() => ({}));
    const message = document.detail ?? `The service answered with status ${response.status}.`;
    return new Problem(message[0].toUpperCase() + message.slice(1), { ...document, status: response.status });
  }

  /**
   * Narrows what a `catch` caught. Anything else is a bug, and goes on.
   * @param {unknown} error
   */
  static caught(error) {
    if (error instanceof Problem) return error;
    throw error;
  }
}
