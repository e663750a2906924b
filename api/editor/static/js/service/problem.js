/** The fields of an image for which a model runs. */
const ESTIMATED = ["cutout", "focus", "depth"];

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

  /** Whether the same request may well succeed later. Status 0 stands for no answer. */
  get isPassing() {
    const { status, type, field } = this.document;
    // A model that is missing stays so until someone installs it.
    if (type?.endsWith(":Unavailable") && ESTIMATED.includes(field)) return false;
    return status === 0 || status === 429 || status >= 500;
  }

  /** @param {Reply} reply */
  static async from({ status, body }) {
    // A proxy in front of the service may answer with a page.
    const document = await new Response(body).json().catch(() => ({}));
    const message = document.detail ?? `The service answered with status ${status}.`;
    return new Problem(message[0].toUpperCase() + message.slice(1), { ...document, status });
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
