;; A module scales utilities and base levels by calling the built-in terms, as fatigue does.
(defvar *inside* nil)
(defun tired-utility (production)
  (unless *inside*
    (let ((*inside* t)) (* 0.9 (with-parameters (:egs 0) (compute-utility production))))))
(defun tired-level (chunk)
  (* 0.8 (base-level-activation (get-module declarative) chunk nil nil nil 0.0 0.5 t 3.4538777)))
(defun review (reward)
  (format t "~a for ~a at rate ~a, decay ~a~%" reward
          (mapcar (lambda (entry) (list (utility-history-name entry) (utility-history-time entry)))
                  (utility-history (get-module utility)))
          (utility-alpha (get-module utility)) (dm-bll (get-module declarative))))
(define-model sleepy
  (sgp :v t :trace-detail low :esc t :seed (9 0) :egs 0.3 :ul t :bll 0.5 :ans 0.2 :rt -3 :iu 2
       :utility-hook tired-utility :bl-hook tired-level :reward-notify-hook review)
  (add-dm (fact name free))
  (p ask ?retrieval> state free buffer empty ==> +retrieval> name free)
  (p hear =retrieval> ==>)
  (spp hear :reward 1))
(run 2)
(spp :utility :u)
