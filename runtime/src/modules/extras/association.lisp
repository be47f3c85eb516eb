;;; Associative learning: the strength from a source j to a chunk i is the log of how much likelier j is in the context
;;; when i is needed than when something else is.
;;;
;;; A chunk is needed when it is retrieved, or cleared from a buffer that spreads activation. Each history is a count,
;;; and as many of its times, the newest first, as `:ol` keeps. They are properties of chunks, under the names by which
;;; tasks set them.

;;; Merging

(defun %al-interleave (times others)
  (let ((kept (%al-setting (get-module associative-learning) :ol))
        (all (sort (concatenate 'list times others) #'>)))
    (if (numberp kept) (subseq all 0 (min kept (length all))) all)))

(defun %al-pool (entries combine)
  (let ((pooled nil))
    (loop for (name . value) in entries
          for earlier = (assoc (true-chunk-name-fct name) pooled)
          if earlier do (setf (cdr earlier) (funcall combine (cdr earlier) value))
            else do (push (cons (true-chunk-name-fct name) value) pooled))
    pooled))

(defun %al-pool-counts (counts others)
  (%al-pool (append counts others) #'+))

(defun %al-pool-times (times others)
  (%al-pool (append times others) #'%al-interleave))

(defun %al-pool-sources (sources others)
  (remove-duplicates (append sources (butlast others)) :key #'true-chunk-name-fct))

;;; The module's state

(extend-chunks al-ni-count :default-value 0)    ; how often it was needed
(extend-chunks al-ni-refs)
;; How often it was in the context, and the same for each chunk that was needed then. These add up in a merge.
(extend-chunks al-cj-count :default-value 0 :merge-value-function +)
(extend-chunks al-cj-refs :merge-value-function %al-interleave)
(extend-chunks al-ni+cj-count :merge-value-function %al-pool-counts)
(extend-chunks al-ni+cj-refs :merge-value-function %al-pool-times)
;; The sources that it has met, the newest first and itself last.
(extend-chunks associated-js :default-function list :merge-value-function %al-pool-sources)

(defstruct al-module
  settings buffers context (total-count 0) total-refs (total-creation-time 0))

(defun %al-create (model)
  (make-al-module))

(defun %al-reset (module)
  (setf (al-module-settings module) nil
        (al-module-buffers module) nil
        (al-module-context module) nil
        (al-module-total-count module) 0
        (al-module-total-refs module) nil
        (al-module-total-creation-time module) 0))

(defun %al-find-buffers (module)
  (setf (al-module-buffers module) (remove-if #'zerop (buffers) :key #'buffer-spread))
  (when (member 'retrieval (al-module-buffers module))
    (print-warning "associative learning leaves the `retrieval` buffer out of the context, though it spreads activation")
    (setf (al-module-buffers module) (remove 'retrieval (al-module-buffers module)))))

(defun %al-setting (module name)
  (getf (al-module-settings module) name))

(defun al-module-ol (module)
  (%al-setting module :ol))

(defun %al-parameter (module given)
  (if (atom given)
      (%al-setting module given)
      (let ((was-on (%al-setting module :eal)))
        (setf (getf (al-module-settings module) (car given)) (cdr given))
        (cond ((not (eq (car given) :eal)))
              ((and (cdr given) (not was-on))
               ;; Spreading must be on, but this value is not used.
               (sgp-fct (list :mas pi))
               (sgp :sji-hook compute-learned-sji
                    :retrieval-request-hook al-chunk-retrieval-request
                    :retrieved-chunk-hook al-chunk-retrieved))
              ((and was-on (not (cdr given)))
               (when (eql (%al-setting module :mas) pi) (sgp :mas nil))
               (sgp :sji-hook nil
                    :retrieval-request-hook (:remove al-chunk-retrieval-request)
                    :retrieved-chunk-hook (:remove al-chunk-retrieved))))
        (cdr given))))

;;; Recording

(defun %al-sources (chunk)
  (loop for slot in (and chunk (chunk-filled-slots-list-fct chunk))
        for value = (chunk-slot-value-fct chunk slot)
        when (and (symbolp value) (chunk-p-fct value)) collect value))

(defun %al-context (module)
  (mapcan (lambda (buffer) (reverse (%al-sources (buffer-read buffer)))) (al-module-buffers module)))

(defun %al-with-now (module times)
  (let ((kept (%al-setting module :ol)))
    (cond ((eq kept t) nil)
          ((and kept (>= (length times) kept)) (cons (mp-time-ms) (subseq times 0 (1- kept))))
          (t (cons (mp-time-ms) times)))))

(defun %al-note-need (module chunk sources)
  (let ((chunk (true-chunk-name-fct chunk)))
    (incf (al-module-total-count module))
    (setf (al-module-total-refs module) (%al-with-now module (al-module-total-refs module)))
    (incf (chunk-al-ni-count chunk))
    (setf (chunk-al-ni-refs chunk) (%al-with-now module (chunk-al-ni-refs chunk)))
    (dolist (source sources)
      (pushnew source (chunk-associated-js chunk) :key #'true-chunk-name-fct)
      (incf (chunk-al-cj-count source))
      (setf (chunk-al-cj-refs source) (%al-with-now module (chunk-al-cj-refs source)))
      (let ((count (or (assoc chunk (chunk-al-ni+cj-count source)) (car (push (cons chunk 0) (chunk-al-ni+cj-count source)))))
            (times (or (assoc chunk (chunk-al-ni+cj-refs source)) (car (push (list chunk) (chunk-al-ni+cj-refs source))))))
        (incf (cdr count))
        (setf (cdr times) (%al-with-now module (cdr times)))))))

(defun al-chunk-retrieval-request (request)
  (let ((module (get-module associative-learning)))
    (setf (al-module-context module) (%al-context module))))

(defun al-chunk-retrieved (chunk)
  (let ((module (get-module associative-learning)))
    (when chunk (%al-note-need module chunk (al-module-context module)))))

(defun %al-cleared (module buffer chunk)
  ;; It waits for the other buffers that are cleared at this time, which are then no part of the context.
  (when (and (%al-setting module :eal) (member buffer (al-module-buffers module)))
    (schedule-event-now 'al-buffer-cleared :module 'associative-learning :destination 'associative-learning
                                           :params (list chunk) :priority 5 :output nil)))

(defun al-buffer-cleared (module chunk)
  (%al-note-need module chunk (append (%al-sources chunk) (%al-context module))))

;;; The strength

(defun %al-frequency (module count times created)
  ;; The sum inside a base level: the kept times count singly, and the others as if evenly spread before them.
  (let* ((decay (%al-setting module :eal))
         (times (if (eq (%al-setting module :ol) t) nil times))
         (others (if (or (%al-setting module :ol) (null times)) (- count (length times)) 0)))
    (flet ((age (time) (max 0.0 (/ (- (mp-time-ms) time) 1000.0))))
      (let ((life (age created))
            (oldest (and times (age (reduce #'min times)))))
        (+ (loop for time in times sum (expt (max 0.05 (age time)) (- decay)))
           (cond ((<= others 0) 0.0)
                 (oldest (/ (* others (- (expt life (- 1 decay)) (expt oldest (- 1 decay))))
                            (* (- 1 decay) (max 0.05 (- life oldest)))))
                 (t (/ (* others (expt (max 0.05 life) (- decay))) (- 1 decay)))))))))

(defun %al-without (times removed)
  ;; Both lists have the newest first. As in ACT-R, a time takes with it all that are the same.
  (loop for time in times
        do (loop while (and removed (> (car removed) time)) do (pop removed))
        unless (and removed (= time (car removed))) collect time))

(defun %learned-strengths (chunk)
  ;; What `sdp` shows as `:sjis`.
  (and (%al-setting (get-module associative-learning) :eal)
       (mapcar (lambda (source) (list source (compute-learned-sji source chunk))) (chunk-associated-js chunk))))

(defun compute-learned-sji (source chunk)
  (let* ((module (get-module associative-learning))
         (chunk (true-chunk-name-fct chunk))
         (weight (%al-setting module :al-prior-w))
         (prior (* weight (%al-setting module :al-prior-p)))
         (together (or (cdr (assoc chunk (chunk-al-ni+cj-count source))) 0))
         (times (cdr (assoc chunk (chunk-al-ni+cj-refs source))))
         (histories
           (list (list together times (chunk-creation-time chunk))
                 (list (chunk-al-ni-count chunk) (chunk-al-ni-refs chunk) (chunk-creation-time chunk))
                 (list (- (chunk-al-cj-count source) together) (%al-without (chunk-al-cj-refs source) times)
                       (chunk-creation-time source))
                 (list (- (al-module-total-count module) (chunk-al-ni-count chunk))
                       (%al-without (al-module-total-refs module) (chunk-al-ni-refs chunk))
                       (al-module-total-creation-time module))))
         (frequencies (mapcar (lambda (history) (apply #'%al-frequency module history)) histories))
         (when-needed (/ (+ (first frequencies) prior) (+ (second frequencies) weight)))
         (otherwise (/ (+ (third frequencies) prior) (+ (fourth frequencies) weight)))
         (strength (log (/ when-needed otherwise))))
    (when (or (%al-setting module :al-show) (%al-setting module :act))
      (model-output "  Computing Sji from ~s to ~s with the decay set to ~f prior probability ~f and prior weight ~f"
                    source chunk (%al-setting module :eal) (%al-setting module :al-prior-p) weight)
      (loop for name in '("Ni&Cj" "Ni" "~Ni&Cj" "~Ni")
            for words in '("~s was needed while ~s was in the context" "~s was needed"
                           "Retrieval of something other than ~s while ~s was in the context"
                           "Retrieval of something other than ~s happened")
            for frequency in frequencies
            for (count times) in histories
            do (model-output "    F(~a) = ~f~%      ~? ~d times with history ~s" name frequency words (list chunk source) count times))
      (model-output "    P(Cj|Ni) = ~f~%    P(Cj|~~Ni) = ~f~%    Sji = ~f" when-needed otherwise strength))
    (cond ((or (>= strength 0) (eq (%al-setting module :nsji) t)) strength)
          (t (when (%al-setting module :nsji)
               (model-warning "the learned strength from ~(~s to ~s~) is negative, so 0 is used; see `:nsji`" source chunk))
             0))))

(define-module-fct 'associative-learning nil
  (list* (define-parameter :eal :valid-test 'posnumornil :warning "a number above 0, or `nil`"
           :documentation "The decay rate of associative learning, usually 0.5; `nil` turns it off.")
         (define-parameter :al-prior-p :default-value 0.01 :valid-test 'posnum :warning "a number above 0"
           :documentation "The chance, before any experience, that a source is in the context.")
         (define-parameter :al-prior-w :default-value 10 :valid-test 'posnum :warning "a number above 0"
           :documentation "How much experience that counts as.")
         (define-parameter :al-show :default-value t :valid-test 'tornil :warning "`t` or `nil`"
           :documentation "Whether the trace shows how each strength is computed.")
         (mapcar (lambda (name) (define-parameter name :owner nil)) '(:ol :mas :nsji :act)))
  :creation '%al-create
  :reset '(%al-reset nil %al-find-buffers)
  :params '%al-parameter
  :notify-on-clear '%al-cleared)
