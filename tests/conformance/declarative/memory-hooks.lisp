;;; Every hook of declarative memory, in the order that it is called.
(clear-all)

(defun say (name &rest arguments) (format t "~a ~s~%" name arguments) nil)
(defun base (chunk) (say 'base chunk) (and (eq chunk 'b) 1.5))
(defun spread (chunk) (say 'spread chunk) (and (eq chunk 'c) 0.5))
(defun strength (source chunk) (say 'strength source chunk) (and (eq chunk 'a) 2))
(defun weight (buffer slot) (say 'weight buffer slot) (and (eq slot 'of) 0.25))
(defun mismatch-of (chunk request) (say 'mismatch chunk (chunk-spec-slot-spec request)) (and (eq chunk 'c) -1))
(defun alike (wanted found) (say 'alike wanted found) (and (numberp found) -0.5))
(defun noise (chunk) (say 'noise chunk) (and (eq chunk 'a) 0.1))
(defun offset (chunk) (say 'offset chunk) 0.3)
(defun asked (request) (say 'asked (chunk-spec-slot-spec request)))
(defvar *answers* '(nil (c 0.2) 0.3))
(defun candidates (chunks) (say 'candidates chunks) (pop *answers*))
(defun retrieved (chunk) (say 'retrieved chunk))
(defun merged (chunk) (say 'merged (chunk-slot-value-fct chunk 'is)))
(defun added (chunk) (say 'added (chunk-slot-value-fct chunk 'is)))

(define-model hooked
  (sgp :seed (3 0) :esc t :mas 2 :mp 1 :ans 0.3 :ga 1 :rt -5
       :bl-hook base :spreading-hook spread :sji-hook strength :w-hook weight :partial-matching-hook mismatch-of
       :sim-hook alike :noise-hook noise :activation-offsets offset :retrieval-request-hook asked
       :retrieval-set-hook candidates :retrieved-chunk-hook retrieved :chunk-merge-hook merged :chunk-add-hook added)
  (chunk-type fact of is)
  (define-chunks sun moon)
  (add-dm (a of sun is 1) (b of moon is 2) (c of sun is 3))
  (define-chunks (start of sun is moon))
  (goal-focus start)
  (p ask =goal> ?retrieval> state free buffer empty ==> +retrieval> of sun is 2)
  (p done =retrieval> ==>))

(run 10)
